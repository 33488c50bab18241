package com.example;

import io.queuety.JobContext;
import io.queuety.QueuetyHandler;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.springframework.stereotype.Component;

@Component
class Handlers {

    record Order(int number, Instant placed, List<String> items) {}

    record Call(Order order, Instant at, Thread thread) {}

    final List<Call> calls = new CopyOnWriteArrayList<>();
    final List<Instant> ticks = new CopyOnWriteArrayList<>();

    @QueuetyHandler("call")
    public void call(Order order) {
        calls.add(new Call(order, Instant.now(), Thread.currentThread()));
    }

    @QueuetyHandler(value = "flaky", backoff = "100ms", transactional = true)
    public void flaky(JobContext job) {
        if (job.attempt() == 1) {
            throw new IllegalStateException("The first attempt fails.");
        }
    }

    @QueuetyHandler(value = "tick", cron = "* * * * * *")
    public void tick(Instant tick) {
        ticks.add(tick);
    }
}
