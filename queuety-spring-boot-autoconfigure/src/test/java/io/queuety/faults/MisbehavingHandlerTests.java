package io.queuety.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Job;
import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.Outcome;
import io.queuety.QueuetyHandler;
import io.queuety.internal.limit.Bounds;
import io.queuety.support.Journal;
import io.queuety.support.TestDatabase;
import io.queuety.support.WorkerJvm;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Import;

/** Whatever a handler does wrong, only its job suffers. */
class MisbehavingHandlerTests {

    @Test
    void oneThatIgnoresItsInterruptKeepsOnlyItsThreadAndItsPlace() throws Exception {
        try (Rig rig = new Rig(TestDatabase.POSTGRESQL.create())) {
            rig.local(Misbehaving.class, "worker", rig.database, "queuety.worker.threads=2");
            long deaf = rig.dispatch("deaf", null);
            rig.awaitFacts("interrupted", 1);
            long next = rig.dispatch("deaf", null);

            assertBystandersComplete(rig);
            assertThat(rig.job(next).status()).isEqualTo(JobStatus.PENDING);

            rig.gate("worker").open();
            rig.awaitStatus(deaf, JobStatus.FAILED);
            assertThat(rig.outcomes(deaf)).containsExactly(Outcome.TIMED_OUT);
            rig.awaitStatus(next, JobStatus.FAILED);
        }
    }

    @Test
    void errorsFailOnlyTheirJobsAndAHugeMessageDoesNotFloodTheLog() throws Exception {
        try (Rig rig = new Rig(TestDatabase.POSTGRESQL.create())) {
            // One thread, so that what a job leaves on it reaches the next.
            WorkerJvm worker = rig.closing(rig.command(Misbehaving.class, "worker", rig.database)
                    .properties("queuety.worker.threads=1")
                    .launch());
            long overflow = rig.dispatch("overflow", null);
            long tooLarge = rig.dispatch("allocate", null);
            long unprintable = rig.dispatch("unprintable", null);
            long huge = rig.dispatch("huge_message", null);
            rig.dispatch("interrupt_itself", null);

            assertThat(errorOf(rig, overflow)).contains("StackOverflowError");
            assertThat(errorOf(rig, tooLarge)).contains("OutOfMemoryError");
            assertThat(errorOf(rig, unprintable)).contains("Unprintable");
            assertThat(errorOf(rig, huge)).contains("IllegalStateException");
            assertBystandersComplete(rig);
            assertThat(worker.output().length()).isLessThan(500_000);
            assertThat(worker.output().indexOf('\0')).isNegative();
        }
    }

    @OnEachServer
    void aMessageOfMegabytesWithNulBytesIsCutAndStored(TestDatabase kind) throws Exception {
        try (Rig rig = new Rig(kind.create())) {
            long huge = rig.dispatch("huge_message", null);
            rig.local(Misbehaving.class, "worker", rig.database, "logging.level.io.queuety=error");

            assertBystandersComplete(rig);
            assertThat(errorOf(rig, huge)).contains("\uD83D\uDCA5").hasSizeLessThanOrEqualTo(Bounds.ERROR_LENGTH);
        }
    }

    private static String errorOf(Rig rig, long id) {
        return rig.awaitStatus(id, JobStatus.FAILED).error().orElseThrow();
    }

    private static void assertBystandersComplete(Rig rig) {
        List<Long> ids = rig.dispatch(10, JobRequest.of("call", 5));
        assertThat(ids)
                .allSatisfy(id ->
                        assertThat(rig.awaitStatus(id, JobStatus.COMPLETED)).returns(1, Job::attempts));
    }

    @Import(Workload.class)
    @SuppressWarnings("DoNotCallSuggester")
    record Misbehaving(
            Journal journal, @Value("${faults.gate}") String gate) {

        @QueuetyHandler(value = "deaf", timeout = "200ms", maxAttempts = 1, concurrency = 1)
        public void deaf(JobContext job) {
            try {
                Thread.sleep(Long.MAX_VALUE);
            } catch (InterruptedException ignored) {
                journal.record("interrupted", job);
                new Gate(Path.of(gate)).pass();
                throw new IllegalStateException("Too late");
            }
        }

        @QueuetyHandler(value = "overflow", maxAttempts = 1)
        public void overflow(JobContext job) {
            if (job.id() > 0) {
                overflow(job);
            }
        }

        @QueuetyHandler(value = "allocate", maxAttempts = 1)
        public void allocate() {
            journal.record("allocated", String.valueOf(new long[Integer.MAX_VALUE - 8].length));
        }

        @QueuetyHandler(value = "unprintable", maxAttempts = 1)
        public void unprintable() {
            throw new Unprintable();
        }

        @QueuetyHandler(value = "huge_message", maxAttempts = 1)
        public void hugeMessage() {
            throw new IllegalStateException("\0\uD83D\uDCA5\uD83D".repeat(1 << 20));
        }

        @QueuetyHandler("interrupt_itself")
        public void interruptItself() {
            Thread.currentThread().interrupt();
        }
    }

    static final class Unprintable extends RuntimeException {

        @Override
        public String getMessage() {
            throw new NullPointerException("A mistake in getMessage");
        }
    }
}
