package io.queuety.cluster;

import static io.queuety.cluster.Cluster.await;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.QueuetyHandler;
import io.queuety.support.Journal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** A limit on summed cost. */
interface CostScenarios extends Scenarios {

    long MAX = 1000;
    Duration WINDOW = Duration.ofMillis(300);

    record Handlers(Journal journal) {

        @QueuetyHandler(value = "prompt", limits = "tokens")
        public void prompt(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
            job.reportCost(call.cost());
        }

        @QueuetyHandler(value = "document-${worker}", limits = "tokens")
        public void document(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }
    }

    @Test
    default void reportedCostNeverPassesMaxWhereEstimatesAreNotBelowIt() {
        Random random = new Random(2);

        List<Long> ids = cluster().dispatch(100, any -> {
            long cost = random.nextInt(200);
            long estimate = random.nextBoolean() ? cost : cost + random.nextInt(200);
            return JobRequest.of("prompt", new Call(random.nextInt(40), cost)).cost(estimate);
        });

        cluster().awaitCompleted(ids);
        cluster().runs(ids).assertWithinLimit(MAX, WINDOW);
    }

    /** Two of the three workers lack the large job's handler, and must leave room for it all the same. */
    @Test
    default void aJobThatCostsAllOfMaxIsNotStarvedBySmallOnes() {
        Random random = new Random(3);
        // More than can run while the test waits, in runs of uneven length, so the window never empties by chance.
        List<Long> ids = new ArrayList<>(cluster()
                .dispatch(
                        5000,
                        any -> JobRequest.of("prompt", new Call(random.nextInt(200), 50))
                                .cost(50)));
        await("a full window").until(() -> cluster().runs(ids).all().size() >= 40);

        long large = cluster()
                .queuety()
                .dispatch(JobRequest.of("document-a", new Call(0, MAX)).cost(MAX));

        try {
            cluster().awaitCompleted(List.of(large));
            int before = cluster().runs(ids).all().size();
            await("small jobs after it").until(() -> cluster().runs(ids).all().size() > before);
        } finally {
            cluster().cancel("prompt");
        }
        ids.add(large);
        cluster().runs(ids).assertWithinLimit(MAX, WINDOW);
    }
}
