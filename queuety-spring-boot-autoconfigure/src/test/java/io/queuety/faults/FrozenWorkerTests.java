package io.queuety.faults;

import static io.queuety.Outcome.LOST;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Job;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.support.Fact;
import io.queuety.support.TestDatabase;
import io.queuety.support.WorkerJvm;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;

/** SIGSTOP to a worker for longer than its lease, then SIGCONT. */
class FrozenWorkerTests {

    @TestFactory
    List<DynamicTest> changesNoJobThatItLost() {
        return Servers.atOnce(kind -> {
            try (Rig rig = new Rig(kind.create())) {
                WorkerJvm frozen = rig.jvm("frozen", rig.database);
                List<Long> ids = List.of(
                        rig.dispatch("gated", null),
                        rig.dispatch("gated_failure", null),
                        rig.dispatch("gated_charge", null));
                rig.awaitFacts("start", 3);

                frozen.freeze();
                rig.local("other");
                rig.awaitFacts("start", 6);
                rig.gate("frozen").open();
                frozen.thaw();
                rig.awaitFacts("end", 3);
                rig.awaitWorking("frozen");
                // It records all that it has to before it ends.
                frozen.stop();

                assertThat(rig.effects()).isEmpty();
                for (long id : ids) {
                    assertThat(rig.job(id))
                            .returns(JobStatus.PROCESSING, Job::status)
                            .returns(2, Job::attempts);
                    assertThat(rig.outcomes(id)).containsExactly(LOST);
                }
                rig.gate("other").open();
                Audit.of(rig, List.of()).assertClean();
            }
        });
    }

    @Test
    void startsNoJobThatItHadClaimed() throws Exception {
        try (Rig rig = new Rig(TestDatabase.POSTGRESQL.create())) {
            Network network = rig.network();
            WorkerJvm frozen = rig.jvm("frozen", network.address());
            // The payload passes only in the answer to a claim.
            CompletableFuture<Void> claimed = network.atCommitOf("the payload", link -> frozen.freeze());
            long id = rig.dispatch("gated_call", "the payload");
            Rig.await("the claim").until(claimed::isDone);
            assertThat(rig.job(id).status()).isEqualTo(JobStatus.PROCESSING);

            rig.gate("other").open();
            rig.local("other");
            rig.awaitStatus(id, JobStatus.COMPLETED);
            frozen.thaw();
            rig.awaitWorking("frozen");

            assertThat(rig.journal.facts("start"))
                    .extracting(Fact::pid)
                    .containsExactly(ProcessHandle.current().pid());
        }
    }

    @TestFactory
    List<DynamicTest> theOthersGoOnIfItHoldsALimitsLock() {
        return Servers.atOnce(kind -> {
            try (Rig rig = new Rig(kind.create())) {
                Network network = rig.network();
                WorkerJvm frozen = rig.jvm("frozen", network.address().with("prepareThreshold=0"));
                rig.awaitWorking("frozen");
                CompletableFuture<Void> locked =
                        network.atAnswerTo("queuety_limits[^\0]*FOR UPDATE", link -> frozen.freeze());
                List<Long> ids = rig.dispatch(5, JobRequest.of("call", 0));
                Rig.await("the lock").until(locked::isDone);
                assertThat(rig.jdbc()
                                .queryForList(
                                        "SELECT name FROM queuety_limits WHERE name = 'call' FOR UPDATE SKIP LOCKED"))
                        .as("the limit's row, if it is not locked")
                        .isEmpty();

                rig.local("other");

                ids.forEach(id -> rig.awaitStatus(id, JobStatus.COMPLETED));
                frozen.thaw();
                rig.awaitWorking("frozen");
                assertThat(Audit.of(rig, List.of()))
                        .satisfies(Audit::assertClean)
                        .returns(0, Audit::repeated);
            }
        });
    }
}
