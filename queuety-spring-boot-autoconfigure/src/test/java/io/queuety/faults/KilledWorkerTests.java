package io.queuety.faults;

import static io.queuety.Outcome.COMPLETED;
import static io.queuety.Outcome.LOST;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Job;
import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.QueuetyHandler;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import io.queuety.support.TestDatabase;
import io.queuety.support.WorkerJvm;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Import;

/** SIGKILL to busy workers. */
class KilledWorkerTests {

    @AutoClose
    private final Rig rig = new Rig(TestDatabase.POSTGRESQL.create());

    @Test
    void itsRunsStillCountTowardsTheLimitAndItsWritesHappenOnce() {
        WorkerJvm victim = rig.jvm("victim", rig.database);
        List<Long> calls = rig.dispatch(3, JobRequest.of("gated_call", null));
        List<Long> charges = rig.dispatch(2, JobRequest.of("gated_charge", null));
        rig.awaitFacts("start", 5);
        rig.gate("survivor").open();
        rig.local("survivor");

        Fact lastMoment = rig.journal.record("kill", "");
        victim.kill();

        Audit.of(rig, List.of()).assertClean();
        assertThat(rig.effects()).containsExactlyInAnyOrderElementsOf(charges);
        assertThat(rig.accepted()).allSatisfy(id -> assertThat(rig.outcomes(id)).containsExactly(LOST, COMPLETED));
        // The killed runs may have made their calls at the last moment, and they filled the limit.
        assertThat(rig.journal.facts("start"))
                .filteredOn(start -> start.attempt() == 2 && calls.contains(start.job()))
                .hasSize(3)
                .allSatisfy(start -> assertThat(start.since(lastMoment)).isGreaterThanOrEqualTo(Duration.ofSeconds(5)));
    }

    @Test
    void aTransactionalJobIsDoneIfItsWorkerDiesJustAfterTheCommit() {
        Network network = rig.network();
        WorkerJvm victim = rig.jvm("victim", network.address());
        CompletableFuture<Void> killed = network.atCommitOf("INSERT INTO effects", link -> victim.kill());

        long id = rig.dispatch("charge", 0);
        Rig.await("the kill").until(killed::isDone);

        assertThat(rig.job(id).status()).isEqualTo(JobStatus.COMPLETED);
        assertThat(rig.outcomes(id)).containsExactly(COMPLETED);
        assertThat(rig.effects()).containsExactly(id);
    }

    @Test
    @Tag("slow")
    void aJobThatKillsItsWorkerEveryTimeFails() {
        AtomicReference<WorkerJvm> worker = new AtomicReference<>(launchWithPoison());
        long id = rig.dispatch("poison", null);

        Rig.await("the job to fail").atMost(Duration.ofMinutes(3)).until(() -> {
            worker.updateAndGet(jvm -> jvm.isAlive() ? jvm : launchWithPoison());
            return rig.job(id).status() == JobStatus.FAILED;
        });

        Job job = rig.job(id);
        assertThat(job.attempts()).isEqualTo(2);
        assertThat(job.error()).get().asString().containsIgnoringCase("lease");
        assertThat(rig.journal.facts("halt")).extracting(Fact::attempt).containsExactly(1, 2);
        rig.awaitWorking("supervised");
    }

    private WorkerJvm launchWithPoison() {
        return rig.closing(rig.command(Poison.class, "supervised", rig.database).launch());
    }

    @Import(Workload.class)
    record Poison(Journal journal) {

        @QueuetyHandler(value = "poison", maxAttempts = 2)
        public void halt(JobContext job) {
            journal.record("halt", job);
            Runtime.getRuntime().halt(1);
        }
    }
}
