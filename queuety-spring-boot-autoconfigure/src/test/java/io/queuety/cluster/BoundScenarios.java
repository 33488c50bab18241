package io.queuety.cluster;

import static io.queuety.cluster.Cluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.QueuetyHandler;
import io.queuety.RateLimit;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * The plain limit, under a backlog that three workers compete for. Where jobs have no keys, all workers choose the same
 * ones, and the bound would hold even without the limit's lock. Keys take turns in each worker's own order, so there
 * only the lock keeps two workers from filling the same room with different jobs.
 */
interface BoundScenarios extends Scenarios {

    int KEYS = 60;

    record Handlers(Journal journal) {

        @QueuetyHandler(value = "steady", rateLimit = @RateLimit(max = 40, window = "2s"))
        public void steady(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler(value = "steady-keyed", rateLimit = @RateLimit(max = 40, window = "2s"))
        public void steadyKeyed(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler(value = "contended", rateLimit = @RateLimit(max = 3, window = "200ms"))
        public void contended(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }
    }

    @Test
    default void threeWorkersNeverPassFortyInTwoSeconds() {
        List<Long> plain = backlog("steady", 0, 60);
        List<Long> keyed = backlog("steady-keyed", KEYS, 60);

        Runs keyedRuns = compete("steady-keyed", keyed, 200);
        Runs plainRuns = compete("steady", plain, 200);

        plainRuns.assertWithinLimit(40, Duration.ofSeconds(2));
        keyedRuns.assertWithinLimit(40, Duration.ofSeconds(2));
    }

    /** A short window opens often, and each opening is a race. */
    @Test
    @Tag("slow")
    default void workersThatWakeForTheSameOpeningTakeItOnce() {
        Runs runs = compete("contended", backlog("contended", KEYS, 20), 45);

        runs.assertWithinLimit(3, Duration.ofMillis(200));
    }

    private List<Long> backlog(String handler, int keys, int longestMillis) {
        Random random = new Random(1);
        return cluster().dispatch(2000, index -> {
            JobRequest request = JobRequest.of(handler, Call.taking(random.nextInt(longestMillis + 1)));
            return keys == 0 ? request : request.key("tenant-" + random.nextInt(keys));
        });
    }

    private Runs compete(String handler, List<Long> ids, int atLeast) {
        try {
            await("runs of " + handler + " in all three workers")
                    .until(
                            () -> cluster().runs(ids),
                            runs -> runs.all().size() >= atLeast && runs.pids().size() == 3);
        } finally {
            cluster().cancel(handler);
        }
        Runs runs = cluster().runs(ids);
        assertThat(runs.starts()).extracting(Fact::job).doesNotHaveDuplicates();
        return runs;
    }
}
