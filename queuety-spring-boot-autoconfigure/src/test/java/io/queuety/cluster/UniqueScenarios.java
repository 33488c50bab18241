package io.queuety.cluster;

import static io.queuety.cluster.Cluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobRequest;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyTemplate;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import java.util.List;
import java.util.concurrent.ExecutionException;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionTemplate;

/** Unique dispatch, raced from two worker JVMs. */
interface UniqueScenarios extends Scenarios {

    int IDS = 40;

    record Handlers(Journal journal, QueuetyTemplate queuety, TransactionTemplate transaction) {

        /** A thread that falls behind finds the jobs made and catches up, so the threads meet on each new id. */
        @QueuetyHandler(value = "race-${worker}", maxAttempts = 1)
        public void race() throws InterruptedException, ExecutionException {
            journal.record("racer", "");
            await("the other process").until(() -> journal.facts("racer").size() == 2);
            Threads.run(8, thread -> {
                for (int id = 0; id < IDS; id++) {
                    JobRequest request = JobRequest.of("unhandled", id).unique("order-" + id);
                    long job = thread % 2 == 0
                            ? queuety.dispatch(request)
                            : transaction.execute(any -> queuety.dispatch(request));
                    journal.record("answer", "order-" + id + " is job " + job);
                }
                return thread;
            });
        }
    }

    @Test
    default void sixteenThreadsInTwoProcessesMakeOneJobForOneUniqueId() {
        List<Long> racers =
                cluster().queuety().dispatchAll(List.of(JobRequest.of("race-a", null), JobRequest.of("race-b", null)));

        cluster().awaitCompleted(racers);

        List<String> stored = cluster().jobsOf("unhandled").stream()
                .map(job -> "order-" + cluster().jobs().payload(job.id()).orElseThrow() + " is job " + job.id())
                .toList();
        assertThat(stored).hasSize(IDS);
        assertThat(cluster().journal().facts("answer"))
                .hasSize(16 * IDS)
                .extracting(Fact::key)
                .hasSameElementsAs(stored);
    }
}
