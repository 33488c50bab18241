package io.queuety.stored;

import static io.queuety.stored.StoredHandlers.MONTH;
import static io.queuety.stored.StoredHandlers.PAUSED_KEY;
import static io.queuety.stored.StoredHandlers.PLANNED_KEY;
import static io.queuety.stored.StoredHandlers.request;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.queuety.JobBatchRequest;
import io.queuety.JobContext;
import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobRequest.Uniqueness;
import io.queuety.JobStatus;
import io.queuety.NonRetryableException;
import io.queuety.Permit;
import io.queuety.Priority;
import io.queuety.QueuetyBatches;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetySchedules;
import io.queuety.QueuetyTemplate;
import io.queuety.RetryAfterException;
import io.queuety.stored.StoredHandlers.Order;
import io.queuety.stored.StoredHandlers.Work;
import io.queuety.support.LeanApplication;
import io.queuety.support.ScratchDatabase;
import java.nio.file.Files;
import java.time.Duration;
import java.time.ZoneId;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Import;

/**
 * Writes the data sets that a new migration lacks, by running the current code on each database. It is no part of the
 * test suite, and never replaces a data set. Run it with all three servers at hand, and commit what it writes:
 *
 * <pre>mvn -pl queuety-spring-boot-autoconfigure test -Dtest=StoredDataWriter</pre>
 */
class StoredDataWriter {

    static List<DataSet> missing() {
        List<DataSet> missing =
                DataSet.all().stream().filter(set -> !Files.exists(set.rows())).toList();
        assertThat(missing)
                .withFailMessage(
                        "Every migration has its data sets. To write an unreleased one's again, delete its directory.")
                .isNotEmpty();
        return missing;
    }

    @ParameterizedTest
    @MethodSource("missing")
    void write(DataSet set) throws Exception {
        assertThat(DataSet.all())
                .as("only the newest version can be written")
                .noneMatch(other -> other.version() > set.version());
        try (ScratchDatabase database = set.server().create();
                ConfigurableApplicationContext application =
                        LeanApplication.start(Mishaps.class, database.url(), "queuety.worker.shutdown-timeout=0")) {
            QueuetyTemplate queuety = application.getBean(QueuetyTemplate.class);
            QueuetyJobRepository jobs = application.getBean(QueuetyJobRepository.class);
            runJobs(queuety, jobs);
            leaveJobsWaiting(queuety, jobs);
            leaveGroupsWaiting(queuety, application.getBean(QueuetyBatches.class));
            leaveEverydayJobsWaiting(queuety, application.getBean(QueuetySchedules.class));
            queuety.rateLimiter().tryAcquire("tokens", "web", 20).close();
            try (Permit open = queuety.rateLimiter().tryAcquire("tokens", "web", 30)) {
                assertThat(open.granted()).isTrue();
                List<String> lines = new Dump(database, set.server()).lines();
                Files.createDirectories(set.rows().getParent());
                Files.writeString(set.rows(), String.join("\n", lines) + "\n");
            }
            Files.writeString(set.checksums(), set.checksum() + "\n", CREATE, APPEND);
        }
    }

    private static void runJobs(QueuetyTemplate queuety, QueuetyJobRepository jobs) {
        queuety.rateLimiter().register("mail", 3, MONTH);
        queuety.rateLimiter().register("tokens", PLANNED_KEY, 10, MONTH);
        List<Long> ids = queuety.dispatchAll(List.of(
                request("ship", "completed").unique("invoice-1", Uniqueness.WHILE_RETAINED),
                request("ship", "failed"),
                request("ship", "backing-off").maxAttempts(5),
                request("ship", "deferred"),
                request("mail", "mailed"),
                request("mail", "mailed-too"),
                request("export", "exported"),
                request("notify", "notified"),
                request("prompt", "reported").key(PLANNED_KEY).cost(9)));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> ids.stream().noneMatch(id -> jobs.log(id).isEmpty()));
        long running = queuety.dispatch(request("ship", "running"));
        await().atMost(Duration.ofMinutes(1))
                .until(() -> jobs.find(running).orElseThrow().status() == JobStatus.PROCESSING);
    }

    private static void leaveJobsWaiting(QueuetyTemplate queuety, QueuetyJobRepository jobs) {
        Duration hour = Duration.ofHours(1);
        queuety.rateLimiter().pause("export");
        queuety.rateLimiter().pause("tokens", PAUSED_KEY);
        queuety.dispatchAll(List.of(
                request("ship", "cancelled").delay(hour),
                request("ship", "delayed")
                        .delay(hour)
                        .priority(Priority.HIGH)
                        .queue("slow")
                        .unique("reminder-1"),
                request("notify", "own-limit").rateLimit(1, hour),
                request("mail", "held-by-limit"),
                request("prompt", "held-by-plan").key(PLANNED_KEY).cost(5),
                request("prompt", "held-by-key-pause").key(PAUSED_KEY),
                request("export", "held-by-pause").priority(Priority.LOW)));
        jobs.cancel(JobQuery.all().tag("cancelled"));
    }

    private static void leaveGroupsWaiting(QueuetyTemplate queuety, QueuetyBatches batches) {
        long named = queuety.dispatch(request("ship", "named")
                .limits("tokens")
                .key("named")
                .cost("pages", 3)
                .delay(Duration.ofHours(1)));
        batches.dispatch(JobBatchRequest.of(List.of(request("ship", "member").after(named)))
                .name(PLANNED_KEY)
                .onSuccess(request("ship", "callback").priority(Priority.HIGH)));
    }

    /** A replacement with another cost stays stored until its job is claimed. */
    private static void leaveEverydayJobsWaiting(QueuetyTemplate queuety, QueuetySchedules schedules) {
        Duration hour = Duration.ofHours(1);
        JobRequest debounced = request("ship", "debounced")
                .debounce("doc", hour, hour)
                .expireAfter(MONTH)
                .attribute("tenant", PLANNED_KEY);
        queuety.dispatchAll(List.of(debounced, debounced.cost(2)));
        schedules.put(
                "monthly",
                "@monthly",
                ZoneId.of("Asia/Tokyo"),
                request("elsewhere", "scheduled").attribute("tenant", PLANNED_KEY));
    }

    @Import(StoredHandlers.class)
    static class Mishaps implements Work {

        @Override
        public void run(Order order, JobContext job) throws InterruptedException {
            switch (order.name()) {
                case "failed" -> throw brief(new NonRetryableException("No such address"));
                case "backing-off" -> throw brief(new IllegalStateException("The carrier is down"));
                case "deferred" -> throw brief(new RetryAfterException(Duration.ofHours(1)).forJob());
                case "reported" -> job.reportCost(6);
                case "exported" -> {
                    job.reportProgress(1, 2);
                    job.reportResult(order);
                }
                case "running" -> new CountDownLatch(1).await();
                default -> {}
            }
        }

        private static RuntimeException brief(RuntimeException exception) {
            exception.setStackTrace(new StackTraceElement[] {exception.getStackTrace()[0]});
            return exception;
        }
    }
}
