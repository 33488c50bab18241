package io.queuety.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyRateLimiter;
import io.queuety.support.Journal;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Limits that no worker declares, set by a process that has neither the handler nor a worker. */
interface RemoteLimitScenarios extends Scenarios {

    record Handlers(Journal journal) {

        @QueuetyHandler("carried")
        public void carried(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler("registered")
        public void registered(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }
    }

    @Test
    default void aLimitSetAtDispatchBindsEveryWorker() {
        Duration window = Duration.ofMillis(200);

        List<Long> ids = cluster()
                .dispatch(
                        40,
                        index -> JobRequest.of("carried", Call.taking(index)).rateLimit(5, window));

        cluster().awaitCompleted(ids);
        cluster().runs(ids).assertWithinLimit(5, window);

        List<Long> hourly = cluster()
                .dispatch(10, any -> JobRequest.of("carried", Call.QUICK).rateLimit(42, Duration.ofHours(1)));

        cluster().assertOnlyRun(2, hourly);
        assertThat(cluster().limiter().isLimited("carried")).isTrue();
    }

    @Test
    default void aRegisteredLimitBindsEveryWorkerAndKeepsItsHistoryUntilUnregistered() {
        QueuetyRateLimiter limiter = cluster().limiter();
        Duration window = Duration.ofMillis(200);

        limiter.register("registered", 5, window);
        List<Long> ids = cluster().dispatch(40, index -> JobRequest.of("registered", Call.taking(index)));

        cluster().awaitCompleted(ids);
        cluster().runs(ids).assertWithinLimit(5, window);

        limiter.register("registered", 42, Duration.ofHours(1));
        List<Long> hourly = cluster().dispatch(10, "registered");

        cluster().assertOnlyRun(2, hourly);

        limiter.unregister("registered");

        cluster().awaitCompleted(hourly);
    }
}
