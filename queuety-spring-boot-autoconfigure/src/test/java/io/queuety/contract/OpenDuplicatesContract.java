package io.queuety.contract;

import static java.time.Duration.ofDays;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Job;
import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.support.ScratchDatabase;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A unique job waits for the transaction that dispatched its duplicate, and nothing else does. */
abstract class OpenDuplicatesContract extends Part {

    private static final String[] TWO_THREADS = {"worker.threads=2", "worker.sleep=1h"};
    private static final List<JobRequest> UNIQUE =
            IntStream.range(0, 25).mapToObj(i -> A.unique("id" + i)).toList();

    OpenDuplicatesContract(ScratchDatabase database) {
        super(database);
    }

    @Test
    void otherJobsGoOnWithoutALimit() {
        assertOthersGoOn(TWO_THREADS);
    }

    @Test
    void otherJobsGoOnUnderAConcurrency() {
        assertOthersGoOn(with(TWO_THREADS, "handlers.a.concurrency=1"));
    }

    @Test
    void otherJobsGoOnUnderAPacedLimit() {
        assertOthersGoOn(with(
                TWO_THREADS,
                "handlers.a.rate-limit.max=40",
                "handlers.a.rate-limit.window=1s",
                "handlers.a.rate-limit.paced=true"));
    }

    @Test
    void otherJobsGoOnInATransactionalHandler() {
        assertOthersGoOn(with(TWO_THREADS, "handlers.a.transactional=true"));
    }

    @Test
    void theWaitingJobsLeaveTheirRoomToOthers() {
        App web = client();
        web.queuety().dispatchAll(UNIQUE);

        try (OpenTransaction duplicates =
                OpenTransaction.in(web, () -> web.queuety().dispatchAll(UNIQUE))) {
            List<Long> others = web.dispatch(3, A);
            App app = worker(with(TWO_THREADS, "handlers.a.rate-limit.max=3", "handlers.a.rate-limit.window=1h"));

            app.awaitCount(JobStatus.COMPLETED, 3);
            assertThat(app.script().calls()).extracting(Script.Call::id).containsExactlyInAnyOrderElementsOf(others);
        }
    }

    @Test
    void theJobAlsoStartsAfterARollback() {
        App web = client();
        long id = web.dispatch(A.unique("x"));

        try (OpenTransaction duplicate = OpenTransaction.in(web, () -> web.dispatch(A.unique("x")))) {
            App app = worker(with(TWO_THREADS, "worker.threads=1"));
            app.awaitStatus(app.dispatch(B), JobStatus.COMPLETED);
            assertThat(app.script().calls("a")).isEmpty();

            duplicate.rollBack();

            app.awaitStatus(id, JobStatus.COMPLETED);
        }
    }

    @Test
    void anOversizedJobHoldsUpNothing() {
        JobRequest oversized = A.unique("x").cost(11);
        App web = client();
        long id = web.dispatch(oversized);

        try (OpenTransaction duplicate = OpenTransaction.in(web, () -> web.dispatch(oversized))) {
            App app = worker(
                    "handlers.a.rate-limit.max=10",
                    "handlers.a.rate-limit.window=1h",
                    "handlers.a.rate-limit.weighted=true");
            for (JobRequest other : List.of(A, B, A, B)) {
                app.awaitStatus(app.dispatch(other), JobStatus.COMPLETED);
            }

            duplicate.commit();

            app.awaitStatus(id, JobStatus.FAILED);
            assertThat(app.dispatch(A.unique("x"))).isNotEqualTo(id);
        }
    }

    @Test
    void retentionRemovesTheOtherJobsWithoutWaiting() {
        JobRequest retained = A.unique("x", JobRequest.Uniqueness.WHILE_RETAINED);
        App app = manual();
        long id = app.dispatch(retained);
        List<Long> others = app.queuety().dispatchAll(List.of(A.unique("y", JobRequest.Uniqueness.WHILE_RETAINED), B));
        app.drain();

        try (OpenTransaction duplicate = OpenTransaction.in(app, () -> app.dispatch(retained))) {
            AnotherThread.run(() -> RetentionStep.runAfter(app, ofDays(8)));

            assertThat(others)
                    .allSatisfy(other -> assertThat(app.jobs().find(other)).isEmpty());
            duplicate.commit();
        }

        RetentionStep.runAfter(app, ofDays(8));
        assertThat(app.jobs().find(id)).isEmpty();
        assertThat(app.dispatch(retained)).isNotEqualTo(id);
    }

    @Test
    void aCancelDoesNotWaitAndFreesTheId() {
        App app = manual();
        long id = app.dispatch(A.unique("x"));

        try (OpenTransaction duplicate = OpenTransaction.in(app, () -> app.dispatch(A.unique("x")))) {
            assertThat(AnotherThread.call(() -> app.jobs().cancel(JobQuery.all().id(id))))
                    .isEqualTo(1);
            assertThat(app.job(id).status()).isEqualTo(JobStatus.CANCELLED);
            duplicate.commit();
        }

        long next = app.dispatch(A.unique("x"));
        assertThat(next).isNotEqualTo(id);
        assertThat(app.dispatch(A.unique("x"))).isEqualTo(next);
        assertThat(app.drain()).extracting(LogEntry::jobId).containsExactly(next);
    }

    private void assertOthersGoOn(String... properties) {
        App web = client();
        List<Long> waiting = web.queuety().dispatchAll(UNIQUE);

        try (OpenTransaction duplicates =
                OpenTransaction.in(web, () -> web.queuety().dispatchAll(UNIQUE))) {
            App app = worker(properties);
            app.queuety().dispatchAll(List.of(A, B, A, B, A, B));

            app.awaitCount(JobStatus.COMPLETED, 6);
            assertThat(app.script().calls()).extracting(Script.Call::id).doesNotContainAnyElementsOf(waiting);
            for (long id : waiting) {
                assertThat(app.jobs().log(id)).isEmpty();
                soon().untilAsserted(() -> assertThat(app.job(id))
                        .returns(JobStatus.PENDING, Job::status)
                        .returns(0, Job::attempts));
            }

            duplicates.commit();

            app.awaitCount(JobStatus.COMPLETED, 6 + waiting.size());
            assertThat(app.script().calls()).hasSize(6 + waiting.size()).allMatch(call -> call.attempt() == 1);
            assertThat(waiting).allSatisfy(id -> assertThat(app.jobs().log(id)).hasSize(1));
        }
    }
}
