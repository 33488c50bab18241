package io.queuety.cluster;

import static io.queuety.cluster.Cluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.Permit;
import io.queuety.PermitRequest;
import io.queuety.QueuetyHandler;
import io.queuety.support.Journal;
import java.time.Duration;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** Requests in a process without a worker draw on the quota of the workers' jobs. */
interface PermitScenarios extends Scenarios {

    record Handlers(Journal journal) {

        @QueuetyHandler(value = "background", limits = "api")
        public void background(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }
    }

    @Test
    default void permitsAndJobsHoldTheBoundTogether() throws Exception {
        Set<Long> ids =
                Set.copyOf(cluster().dispatch(3000, index -> JobRequest.of("background", Call.taking(index % 30))));
        await("the first job").until(() -> !cluster().runs(ids).all().isEmpty());

        Threads.run(4, thread -> {
            for (int request = 0; request < 15; request++) {
                await("a permit").pollInterval(Duration.ofMillis(5)).until(() -> serve("request-" + thread));
            }
            return thread;
        });
        cluster().cancel("background");

        Runs all = Runs.in(cluster().journal());
        Runs requests = all.where(start -> start.key().startsWith("request-"));
        assertThat(requests.all()).hasSize(60);
        all.where(start -> ids.contains(start.job()) || requests.starts().contains(start))
                .assertWithinLimit(10, Duration.ofMillis(200));
    }

    @Test
    default void everyWaitingRequestGetsItsPermitBehindABacklog() throws Exception {
        Set<Long> ids = Set.copyOf(cluster().dispatch(10_000, "background"));
        await("the first job").until(() -> !cluster().runs(ids).all().isEmpty());

        Threads.run(50, thread -> {
            try (Permit permit = cluster().limiter().acquire(PermitRequest.of("api"))) {
                cluster().journal().record(Runs.START, "waiting-" + thread);
                cluster().journal().record(Runs.END, "waiting-" + thread);
            }
            return thread;
        });

        assertThat(cluster().count("background", JobStatus.PENDING)).isPositive();
        cluster().cancel("background");
        Runs all = Runs.in(cluster().journal());
        assertThat(all.where(start -> start.key().startsWith("waiting-")).all()).hasSize(50);
        all.where(start -> ids.contains(start.job()) || start.key().startsWith("waiting-"))
                .assertWithinLimit(10, Duration.ofMillis(200));
    }

    private boolean serve(String thread) throws InterruptedException {
        try (Permit permit = cluster().limiter().tryAcquire("api")) {
            if (permit.granted()) {
                cluster().journal().record(Runs.START, thread);
                Thread.sleep(20);
                cluster().journal().record(Runs.END, thread);
            }
            return permit.granted();
        }
    }
}
