package io.queuety.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.QueuetyHandler;
import io.queuety.RateLimit;
import io.queuety.support.Journal;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** What a full limit does to its own jobs, and to others. */
interface HeldJobScenarios extends Scenarios {

    String INTENDED_FAILURE = "The provider is down";

    record Handlers(Journal journal) {

        @QueuetyHandler(value = "held", rateLimit = @RateLimit(max = 5, window = "1h"))
        public void held(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler(value = "flaky", maxAttempts = 1, rateLimit = @RateLimit(max = 3, window = "1h"))
        public void flaky(Boolean fails, JobContext job) throws InterruptedException {
            if (fails) {
                throw new IllegalStateException(INTENDED_FAILURE);
            }
            Call.QUICK.make(journal, job);
        }
    }

    @Test
    default void tenThousandHeldJobsStayUntouchedAndHoldUpNoOtherHandler() {
        List<Long> ids = cluster().dispatch(10_005, "held");

        cluster().awaitCompleted(cluster().dispatch(1, "unlimited"));

        cluster().assertOnlyRun(5, ids);
        cluster().awaitCompleted(ids.subList(0, 5));
        assertThat(cluster().jobsOf("held"))
                .filteredOn(job -> job.status() != JobStatus.COMPLETED)
                .hasSize(10_000)
                .allSatisfy(job -> {
                    assertThat(job.status()).isEqualTo(JobStatus.PENDING);
                    assertThat(job.attempts()).isZero();
                    assertThat(job.runAt()).isEqualTo(job.createdAt());
                });
        assertThat(cluster().jobs().log(ids.get(5))).isEmpty();
        assertThat(cluster().limiter().isLimited("held")).isTrue();
        assertThat(cluster().limiter().timeUntilAvailable("held"))
                .isBetween(Duration.ofMinutes(50), Duration.ofHours(1));
    }

    @Test
    default void failedRunsFreeTheirPlace() {
        List<Long> ids = cluster().dispatch(15, index -> JobRequest.of("flaky", index < 10));

        cluster().awaitCompleted(ids.subList(10, 13));

        cluster().assertOnlyRun(3, ids);
        assertThat(cluster().count("flaky", JobStatus.FAILED)).isEqualTo(10);
        assertThat(cluster().count("flaky", JobStatus.PENDING)).isEqualTo(2);
    }
}
