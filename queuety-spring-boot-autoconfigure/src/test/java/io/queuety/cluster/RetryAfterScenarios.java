package io.queuety.cluster;

import static io.queuety.cluster.Cluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.QueuetyHandler;
import io.queuety.RetryAfterException;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A provider answers 429 to a job in one process. */
interface RetryAfterScenarios extends Scenarios {

    record Handlers(Journal journal) {

        @QueuetyHandler(value = "refused", limits = "provider", maxAttempts = 1)
        public void refused(String retryAfter, JobContext job) throws InterruptedException {
            if (journal.facts("429").stream().noneMatch(fact -> fact.job() == job.id())) {
                journal.record("429", job);
                throw new RetryAfterException(retryAfter);
            }
            Call.QUICK.make(journal, job);
        }

        @QueuetyHandler(value = "sibling-${worker}", limits = "provider")
        public void sibling(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }
    }

    @Test
    default void noProcessStartsAnAffectedJobUntilThePauseEndsAndNoAttemptIsUsed() {
        long refused = refuse("2");

        List<Long> affected = new ArrayList<>(dispatchASiblingToEachWorker());
        affected.add(refused);

        cluster().awaitCompleted(affected);
        Fact answer = cluster().journal().facts("429").stream()
                .filter(fact -> fact.job() == refused)
                .findFirst()
                .orElseThrow();
        assertThat(cluster().runs(affected).starts()).hasSize(4).allSatisfy(start -> {
            assertThat(start.since(answer)).isGreaterThanOrEqualTo(Duration.ofSeconds(2));
            assertThat(start.attempt()).isEqualTo(1);
        });
        assertThat(cluster().jobs().log(refused))
                .extracting(LogEntry::outcome)
                .containsExactly(Outcome.DEFERRED, Outcome.COMPLETED);
    }

    @Test
    default void unrelatedJobsGoOnDuringAPause() {
        long refused = refuse("3600");
        List<Long> siblings = dispatchASiblingToEachWorker();

        cluster().awaitCompleted(cluster().dispatch(10, "unlimited"));

        cluster().assertOnlyRun(0, siblings);
        assertThat(cluster().job(refused).status()).isEqualTo(JobStatus.PENDING);
        assertThat(cluster().job(refused).attempts()).isZero();

        cluster().limiter().resume("provider");
        cluster().limiter().resume("refused");

        cluster().awaitCompleted(siblings);
    }

    private long refuse(String retryAfter) {
        long id = cluster().queuety().dispatch("refused", retryAfter);
        await("the 429").until(() -> !cluster().jobs().log(id).isEmpty());
        return id;
    }

    private List<Long> dispatchASiblingToEachWorker() {
        return cluster().dispatch(3, index -> JobRequest.of("sibling-" + Cluster.NAMES.get(index), Call.QUICK));
    }
}
