package io.queuety.faults;

import static java.time.Duration.ofMinutes;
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
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** One job kills its JVM on every attempt, and takes the jobs that run beside it along. */
class CulpritTests {

    private static final int INNOCENTS = 4;

    @AutoClose
    private final Rig rig = new Rig(TestDatabase.POSTGRESQL.create());

    @Test
    void onlyTheCulpritFailsWithTwoAttempts() {
        onlyTheCulpritFails(2);
    }

    @Test
    @Tag("slow")
    void onlyTheCulpritFailsWithThreeAttempts() {
        onlyTheCulpritFails(3);
    }

    private void onlyTheCulpritFails(int attempts) {
        long culprit = rig.dispatch(1, JobRequest.of("culprit", null).maxAttempts(attempts))
                .get(0);
        List<Long> innocents =
                rig.dispatch(INNOCENTS, JobRequest.of("innocent", null).maxAttempts(attempts));

        AtomicReference<WorkerJvm> worker = new AtomicReference<>(launch());
        Rig.await("every job to end").atMost(ofMinutes(3)).until(() -> {
            worker.updateAndGet(jvm -> jvm.isAlive() ? jvm : launch());
            return rig.count(JobStatus.COMPLETED) + rig.count(JobStatus.FAILED) == 1 + INNOCENTS;
        });

        assertThat(innocents).extracting(id -> rig.job(id).status()).containsOnly(JobStatus.COMPLETED);
        assertThat(rig.job(culprit)).returns(JobStatus.FAILED, Job::status).returns(attempts, Job::attempts);
        assertThat(mostAtOnce(attempts - 1))
                .as("runs at once before the last attempt")
                .isGreaterThan(1);
        assertThat(mostAtOnce(attempts)).as("runs at once on the last attempt").isEqualTo(1);
    }

    private WorkerJvm launch() {
        return rig.closing(rig.command(Handlers.class, "supervised", rig.database)
                .properties("queuety.worker.lease=2s", "queuety.defaults.backoff=1ms")
                .launch());
    }

    /** Returns the most runs with this attempt's number that one process had at once. */
    private int mostAtOnce(int attempt) {
        Map<Long, Integer> running = new HashMap<>();
        int most = 0;
        for (Fact fact : rig.journal.facts("start", "end")) {
            if (fact.attempt() == attempt) {
                most = Math.max(most, running.merge(fact.pid(), fact.kind().equals("start") ? 1 : -1, Integer::sum));
            }
        }
        return most;
    }

    record Handlers(Journal journal) {

        @QueuetyHandler("culprit")
        public void halt(JobContext job) throws InterruptedException {
            journal.record("start", job);
            Thread.sleep(200);
            Runtime.getRuntime().halt(1);
        }

        @QueuetyHandler("innocent")
        public void work(JobContext job) throws InterruptedException {
            journal.record("start", job);
            Thread.sleep(500);
            journal.record("end", job);
        }
    }
}
