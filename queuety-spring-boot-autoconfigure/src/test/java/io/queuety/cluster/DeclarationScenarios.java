package io.queuety.cluster;

import static io.queuety.cluster.Cluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.Limit;
import io.queuety.QueuetyHandler;
import io.queuety.RateLimit;
import io.queuety.support.Journal;
import io.queuety.support.LeanApplication;
import io.queuety.support.WorkerJvm;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A rolling deploy in which two versions of an application declare different limits. */
interface DeclarationScenarios extends Scenarios {

    record Handlers(Journal journal) {

        @QueuetyHandler(value = "lowered", rateLimit = @RateLimit(max = 6, window = "1h"))
        public void lowered(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler(value = "dropped", rateLimit = @RateLimit(max = 2, window = "1h"))
        public void dropped(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }
    }

    /** It serves no queue that has jobs, so whatever runs, the older workers ran. */
    class NewVersion {

        @QueuetyHandler(value = "lowered", rateLimit = @RateLimit(max = 3, window = "1h"))
        public void lowered() {}

        @QueuetyHandler("dropped")
        public void dropped() {}
    }

    @Test
    @Tag("slow")
    default void theNewestLiveWorkersDeclarationHoldsUntilItStops() {
        List<Long> lowered;
        try (WorkerJvm newer = WorkerJvm.of(
                        NewVersion.class, cluster().database().url())
                .properties("queuety.worker.queues=elsewhere")
                .start()) {
            lowered = cluster().dispatch(10, "lowered");

            cluster().awaitCompleted(cluster().dispatch(10, "dropped"));
            cluster().assertOnlyRun(3, lowered);
            assertThat(cluster().limiter().status("dropped").limit()).isEmpty();
            assertThat(newer.output())
                    .contains("The declaration of 'lowered' changes", "The declaration of 'dropped' changes");

            newer.stop();
        }

        cluster().assertOnlyRun(6, lowered);
        await("the dropped limit's return").until(() -> cluster().limiter().isLimited("dropped"));
        cluster().assertOnlyRun(0, cluster().dispatch(1, "dropped"));

        LeanApplication.start(NewVersion.class, cluster().database().url(), "queuety.worker.enabled=false")
                .close();

        assertThat(cluster().limiter().status("lowered").limit()).contains(Limit.of(6, Duration.ofHours(1)));
    }
}
