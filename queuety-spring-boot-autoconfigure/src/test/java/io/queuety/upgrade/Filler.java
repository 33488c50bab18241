package io.queuety.upgrade;

import static org.awaitility.Awaitility.await;

import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobRequest.Uniqueness;
import io.queuety.Priority;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyRateLimiter;
import io.queuety.QueuetyTemplate;
import io.queuety.support.Journal;
import io.queuety.upgrade.UpgradeHandlers.Order;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** Fills a database with jobs in every state, and with the limits, plans and pauses that hold some of them. */
record Filler(QueuetyTemplate queuety, QueuetyJobRepository jobs, Journal journal) {

    static final String PLANNED_KEY = "Müller & Söhne 🚚 ";
    static final String PAUSED_KEY = "globex";

    /** The jobs that run once {@link #removeHolds} has been called, and not before. */
    static final List<String> LEFT_TO_RUN = List.of(
            "failed", "backing-off", "deferred", "held-by-limit", "held-by-plan", "held-by-key-pause", "held-by-pause");

    private static final Duration MONTH = Duration.ofDays(30);
    static final int CALLS = 5_000;

    static JobRequest request(String handler, String name) {
        return JobRequest.of(handler, Order.named(name)).tag(name);
    }

    static void removeHolds(QueuetyRateLimiter limiter, QueuetyJobRepository jobs) {
        limiter.unregister("mail");
        limiter.unregister("tokens", PLANNED_KEY);
        limiter.resume("tokens", PAUSED_KEY);
        limiter.resume("export");
        limiter.resume("ship", "backing-off");
        limiter.resume("ship", "deferred");
        jobs.retry(JobQuery.all().tag("failed"));
    }

    void fill() {
        runJobs();
        leaveJobsWaiting();
        queuety.dispatchAll(IntStream.range(0, CALLS)
                .mapToObj(number -> JobRequest.of("call", number))
                .toList());
    }

    private void runJobs() {
        queuety.rateLimiter().register("mail", 1, MONTH);
        queuety.rateLimiter().register("tokens", PLANNED_KEY, 10, MONTH);
        queuety.rateLimiter().tryAcquire("tokens", "web", 20).close();
        List<Long> ids = queuety.dispatchAll(List.of(
                request("ship", "completed").unique("invoice-1", Uniqueness.WHILE_RETAINED),
                request("ship", "failed"),
                request("ship", "backing-off").key("backing-off").maxAttempts(5),
                request("ship", "deferred").key("deferred"),
                request("mail", "mailed"),
                request("prompt", "reported").key(PLANNED_KEY).cost(9)));
        queuety.dispatch(request("ship", "running"));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> !journal.facts("holding").isEmpty()
                        && ids.stream().noneMatch(id -> jobs.log(id).isEmpty()));
    }

    private void leaveJobsWaiting() {
        queuety.rateLimiter().pause("export");
        queuety.rateLimiter().pause("tokens", PAUSED_KEY);
        queuety.dispatchAll(List.of(
                request("ship", "cancelled").delay(MONTH),
                request("ship", "delayed").delay(MONTH).priority(Priority.HIGH).unique("reminder-1"),
                request("ship", "held-by-own-limit").rateLimit(1, MONTH),
                request("mail", "held-by-limit"),
                request("prompt", "held-by-plan").key(PLANNED_KEY).cost(5),
                request("prompt", "held-by-key-pause").key(PAUSED_KEY).cost(2),
                request("export", "held-by-pause").priority(Priority.LOW)));
        jobs.cancel(JobQuery.all().tag("cancelled"));
    }
}
