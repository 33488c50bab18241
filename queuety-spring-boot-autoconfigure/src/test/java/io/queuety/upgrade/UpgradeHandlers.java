package io.queuety.upgrade;

import static org.awaitility.Awaitility.await;

import io.queuety.JobContext;
import io.queuety.NonRetryableException;
import io.queuety.Permit;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyRateLimiter;
import io.queuety.RateLimit;
import io.queuety.RetryAfterException;
import io.queuety.support.Journal;
import java.time.Duration;
import java.util.List;
import org.springframework.context.annotation.PropertySource;

/** The handlers that both releases run. Like all of this package, they may use only the baseline's API. */
@PropertySource("classpath:io/queuety/upgrade/limits.properties")
record UpgradeHandlers(Journal journal, QueuetyRateLimiter limiter) {

    static final int MAX_CALLS = 30;
    static final Duration WINDOW = Duration.ofSeconds(2);

    /** With this many threads a worker makes 20 calls a window: one cannot use up the limit, and two could exceed it. */
    static final int THREADS = 3;

    private static final long CALL_MILLIS = 300;

    /** A payload, with text that JSON and SQL must both escape. Its job is tagged with its name. */
    record Order(String name, String note, List<Integer> lines) {

        static Order named(String name) {
            return new Order(name, "It's \"fragile\" \\ 日本 🚚\n", List.of(1, 2));
        }
    }

    @QueuetyHandler(value = "call", rateLimit = @RateLimit(max = MAX_CALLS, window = "2s"))
    public void call(Integer number, JobContext job) throws InterruptedException {
        journal.record("call", job);
        Thread.sleep(CALL_MILLIS);
    }

    @QueuetyHandler(value = "ship", backoff = "100ms")
    public void ship(Order order, JobContext job) {
        if (journal.facts("mended").isEmpty()) {
            goWrong(order.name());
        }
        deliver(order);
    }

    @QueuetyHandler(value = "mail", rateLimit = @RateLimit(max = 100, window = "30d"))
    public void mail(Order order) {
        deliver(order);
    }

    @QueuetyHandler(value = "prompt", limits = "tokens")
    public void prompt(Order order, JobContext job) {
        job.reportCost(6);
        deliver(order);
    }

    @QueuetyHandler(value = "export", queue = "slow")
    public void export(Order order) {
        deliver(order);
    }

    /** A job that would soon run again pauses its own key, so that it is left for the next release. */
    private void goWrong(String name) {
        switch (name) {
            case "failed" -> throw new NonRetryableException("No such address");
            case "backing-off" -> {
                limiter.pause("ship", name);
                throw new IllegalStateException("The carrier is down");
            }
            case "deferred" -> {
                limiter.pause("ship", name);
                throw new RetryAfterException(Duration.ofMillis(100)).forJob();
            }
            case "running" -> holdAPermitUntilMended();
            default -> {}
        }
    }

    private void holdAPermitUntilMended() {
        try (Permit permit = limiter.tryAcquire("tokens", "web", 30)) {
            journal.record(permit.granted() ? "holding" : "refused", "");
            await().pollInSameThread()
                    .forever()
                    .until(() -> !journal.facts("mended").isEmpty());
        }
    }

    private void deliver(Order order) {
        journal.record("delivered", order.toString());
    }
}
