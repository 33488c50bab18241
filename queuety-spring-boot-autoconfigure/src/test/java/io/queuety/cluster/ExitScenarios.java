package io.queuety.cluster;

import static io.queuety.cluster.Cluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyTemplate;
import io.queuety.RateLimit;
import io.queuety.support.Journal;
import io.queuety.support.WorkerJvm;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.springframework.context.event.ContextClosedEvent;
import org.springframework.context.event.EventListener;

/** The two ways in which a worker ends in good order. Each JVM here has handlers that the cluster's workers lack. */
interface ExitScenarios extends Scenarios {

    record Batch(Journal journal) {

        @QueuetyHandler("batch")
        public void batch(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler(value = "batch-limited", rateLimit = @RateLimit(max = 2, window = "1h"))
        public void limited(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }
    }

    record Leaving(Journal journal) {

        @QueuetyHandler("leaving")
        public void leaving(Call call, JobContext job) throws InterruptedException {
            journal.record("leaving", job);
            await("SIGTERM").until(() -> !journal.facts("closing").isEmpty());
            call.make(journal, job);
        }

        @EventListener(ContextClosedEvent.class)
        void closing() {
            journal.record("closing", "");
        }
    }

    @Test
    @Tag("slow")
    default void aWorkerThatRunsOnceDoesWhatIsDueAndHasRoomThenExitsWithZero() {
        cluster().dispatch(50, index -> JobRequest.of("batch", Call.taking(index)));
        cluster().dispatch(1, any -> JobRequest.of("batch", Call.QUICK).delay(Duration.ofHours(1)));
        cluster().dispatch(5, "batch-limited");

        try (WorkerJvm worker = launch(Batch.class, "queuety.worker.once=true")) {
            assertThat(worker.awaitExit()).as(worker.output()).isZero();
        }

        assertThat(cluster().count("batch", JobStatus.COMPLETED)).isEqualTo(50);
        assertThat(cluster().count("batch", JobStatus.PENDING)).isEqualTo(1);
        assertThat(cluster().count("batch-limited", JobStatus.COMPLETED)).isEqualTo(2);
        assertThat(cluster().count("batch-limited", JobStatus.PENDING)).isEqualTo(3);
    }

    @Test
    @Tag("slow")
    default void onSigtermAWorkerFinishesWhatItCanAndHandsBackTheRestWithoutUsingAnAttempt() {
        QueuetyTemplate queuety = cluster().queuety();
        long brief = queuety.dispatch("leaving", Call.taking(500));
        long endless = queuety.dispatch("leaving", Call.taking(3_600_000));
        long waiting = queuety.dispatch("leaving", Call.QUICK);

        try (WorkerJvm worker =
                launch(Leaving.class, "queuety.worker.threads=2", "queuety.worker.shutdown-timeout=2s")) {
            worker.awaitReady();
            await("two running jobs")
                    .until(() -> cluster().journal().facts("leaving").size() == 2);

            assertThat(worker.stop()).as("the exit code after SIGTERM").isEqualTo(128 + 15);
        }

        assertThat(cluster().job(brief).status()).isEqualTo(JobStatus.COMPLETED);
        assertThat(cluster().jobs().log(endless)).extracting(LogEntry::outcome).containsExactly(Outcome.INTERRUPTED);
        assertThat(cluster().jobs().log(waiting)).isEmpty();
        assertThat(List.of(cluster().job(endless), cluster().job(waiting))).allSatisfy(job -> {
            assertThat(job.status()).isEqualTo(JobStatus.PENDING);
            assertThat(job.attempts()).isZero();
        });
    }

    private WorkerJvm launch(Class<?> handlers, String... properties) {
        return WorkerJvm.of(handlers, cluster().database().url())
                .journal(cluster().journal())
                .properties(properties)
                .launch();
    }
}
