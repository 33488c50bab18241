package io.queuety.contract;

import io.queuety.JobContext;
import io.queuety.QueuetyHandler;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;

/** Handlers {@code a}, {@code b} and {@code c}, which note each call and then do what the test says. */
class Script {

    /** One call of a handler, at a {@link System#nanoTime()}. */
    record Call(String handler, String payload, long id, int attempt, String key, long at) {}

    interface Act {
        void on(String payload, JobContext job) throws Exception;
    }

    record Order(String item, int count) {}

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
