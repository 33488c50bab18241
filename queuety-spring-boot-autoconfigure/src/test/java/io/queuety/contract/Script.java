package io.queuety.contract;

import io.queuety.JobContext;
import io.queuety.QueuetyHandler;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;

/** Handlers {@code a}, {@code b} and {@code c}, which note each call and then do what the test says. */
class Script {

    /** One call of a handler, at a {@link System#nanoTime()}. */
    record Call(String handler, String payload, long id, int attempt, String key, long at) {}

    interface Act {
        void on(String payload, JobContext job) throws Exception;
    }

    record Order(String item, int count) {}

    static final Act FAIL = (payload, job) -> {
        throw new IllegalStateException("no luck");
    };

    private final Queue<Call> calls = new ConcurrentLinkedQueue<>();
    private final Map<String, Act> acts = new ConcurrentHashMap<>();

    @QueuetyHandler("a")
    void a(String payload, JobContext job) throws Exception {
        call("a", payload, job);
    }

    @QueuetyHandler("b")
    void b(String payload, JobContext job) throws Exception {
        call("b", payload, job);
    }

    @QueuetyHandler("c")
    void c(String payload, JobContext job) throws Exception {
        call("c", payload, job);
    }

    @QueuetyHandler("order")
    void order(Order order, JobContext job) throws Exception {
        call("order", order.toString(), job);
    }

    void on(String handler, Act act) {
        acts.put(handler, act);
    }

    /** Keeps a handler's calls from returning until the latch is counted down. */
    CountDownLatch hold(String handler) {
        CountDownLatch release = new CountDownLatch(1);
        on(handler, (payload, job) -> release.await());
        return release;
    }

    void throwOnce(String handler, Exception thrown) {
        on(handler, (payload, job) -> {
            acts.remove(handler);
            throw thrown;
        });
    }

    /** Returns the time between each of a handler's calls and the next. */
    List<Duration> gaps(String handler) {
        List<Call> made = calls(handler);
        return IntStream.range(1, made.size())
                .mapToObj(
                        i -> Duration.ofNanos(made.get(i).at() - made.get(i - 1).at()))
                .toList();
    }

    List<Call> calls() {
        return List.copyOf(calls);
    }

    List<Call> calls(String handler) {
        return calls.stream().filter(call -> call.handler().equals(handler)).toList();
    }

    List<String> payloads() {
        return calls.stream().map(Call::payload).toList();
    }

    private void call(String handler, String payload, JobContext job) throws Exception {
        calls.add(new Call(handler, payload, job.id(), job.attempt(), job.key().orElse(""), System.nanoTime()));
        acts.getOrDefault(handler, (any, context) -> {}).on(payload, job);
    }
}
