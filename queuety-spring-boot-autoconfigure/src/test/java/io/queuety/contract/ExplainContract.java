package io.queuety.contract;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Explanation;
import io.queuety.Explanation.Reason;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.RetryAfterException;
import io.queuety.support.ScratchDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;

/** Each reason is brought about, and the job starts no earlier than was said. */
abstract class ExplainContract extends Part {

    private static final String[] TWO_AN_HOUR = {"limits.api.max=2", "limits.api.window=1h", "handlers.a.limits=api"};

    ExplainContract(ScratchDatabase database) {
        super(database);
    }

    @Test
    void notDueThenReadyThenFinished() {
        App app = manual();
        app.drain();
        long id = app.dispatch(A.delay(HOUR));
        long ready = app.dispatch(2, B).get(1);

        assertThat(app.explain(ready).jobsAhead()).isEqualTo(1);
        assertStartsAsSaid(app, ready, Reason.READY, Duration.ZERO);
        assertStartsAsSaid(app, id, Reason.NOT_DUE, HOUR);
        assertThat(app.explain(id).reason()).isEqualTo(Reason.FINISHED);
        assertThat(app.jobs().explain(-1)).isEmpty();
    }

    @Test
    void backingOff() {
        App app = manual("handlers.a.backoff=1h");
        app.script().throwOnce("a", new IllegalStateException());
        long id = app.dispatch(A);
        app.drain();

        assertStartsAsSaid(
                app,
                id,
                Reason.BACKING_OFF,
                Duration.between(Instant.now(), app.job(id).runAt()));
    }

    @Test
    void limitedWithAnEstimateForTheBacklog() {
        App app = manual(with(TWO_AN_HOUR, "limits.api.per-key=true"));
        app.dispatch(9, A.key("other"));
        List<Long> ids = app.dispatch(7, A.key("mine"));
        app.drain();
        Explanation last = app.explain(ids.get(6));

        assertThat(List.of(last.limit(), last.key(), last.jobsAhead()))
                .containsExactly(Optional.of("api"), Optional.of("mine"), 4L);
        assertThat(last.message()).contains("'api'").doesNotContain("mine");
        assertStartsAsSaid(app, ids.get(2), Reason.LIMITED, HOUR);
        app.after(HOUR);
        app.after(HOUR);
        assertThat(Duration.between(
                        last.estimatedStart().orElseThrow(),
                        app.jobs().log(ids.get(6)).get(0).startedAt()))
                .isBetween(Duration.ZERO, ofMinutes(2));
    }

    @Test
    void limitedUntilEnoughCostHasLeft() {
        App app = manual(with(TWO_AN_HOUR, "limits.api.max=40", "limits.api.weighted=true"));
        app.dispatch(20, A);
        app.drain();
        app.dispatch(5, A.delay(ofMinutes(20)));
        app.dispatch(15, A.delay(ofMinutes(40)));
        app.after(ofMinutes(20));
        app.after(ofMinutes(20));

        assertStartsAsSaid(app, app.dispatch(A.cost(21)), Reason.LIMITED, ofMinutes(40));
    }

    @Test
    void limitedByItsOwnLimit() {
        App app = manual();
        long id = app.dispatch(2, A.rateLimit(1, HOUR)).get(1);
        app.drain();

        assertStartsAsSaid(app, id, Reason.LIMITED, HOUR);
    }

    @Test
    void paced() {
        App app = manual(with(TWO_AN_HOUR, "limits.api.paced=true"));
        long id = app.dispatch(2, A).get(1);
        app.drain();

        assertStartsAsSaid(app, id, Reason.PACED, ofMinutes(30));
    }

    @Test
    void paused() {
        App app = manual();
        app.script().throwOnce("a", new RetryAfterException(HOUR));
        long id = app.dispatch(2, A).get(1);
        app.drain();
        assertStartsAsSaid(app, id, Reason.PAUSED, HOUR);

        app.limiter().pause("a");
        assertThat(app.explain(app.dispatch(A)))
                .extracting(Explanation::reason, Explanation::earliestStart)
                .containsExactly(Reason.PAUSED, Optional.empty());
        assertThat(app.after(Duration.ofDays(9))).isEmpty();
    }

    @Test
    void noWorkerThenRunningAndConcurrency() {
        App client = client();
        List<Long> ids = client.dispatch(2, A.runAt(Instant.EPOCH).queue("slow"));
        assertThat(client.explain(ids.get(0)).reason()).isEqualTo(Reason.NO_WORKER);
        worker("worker.queues=other");
        assertThat(client.explain(ids.get(0)).message()).contains("No live worker", "'slow'");
        client.limiter().pause("a");

        App app = worker("handlers.a.concurrency=1");
        CountDownLatch release = app.script().hold("a");
        client.limiter().resume("a");
        app.awaitCalls("a", 1);

        assertThat(ids)
                .map(client::explain)
                .extracting(Explanation::reason)
                .containsExactly(Reason.RUNNING, Reason.CONCURRENCY);
        release.countDown();
        app.awaitCount(JobStatus.COMPLETED, 2);
        assertThat(app.jobs().log(ids.get(1)).get(0).startedAt())
                .isAfter(app.jobs().log(ids.get(0)).get(0).finishedAt());
    }

    /** The job is held a minute before {@code wait} is over, and starts then, within two minutes of what was said. */
    private static void assertStartsAsSaid(App app, long id, Reason reason, Duration wait) {
        Explanation said = app.explain(id);
        assertThat(said.reason()).isEqualTo(reason);
        if (!wait.isZero()) {
            assertThat(app.after(wait.minusMinutes(1)))
                    .extracting(LogEntry::jobId)
                    .doesNotContain(id);
            app.tester().advance(ofMinutes(1));
        }
        assertThat(app.drain())
                .filteredOn(run -> run.jobId() == id)
                .singleElement()
                .extracting(run -> Duration.between(said.earliestStart().orElseThrow(), run.startedAt()))
                .satisfies(late -> assertThat(late).isBetween(Duration.ZERO, ofMinutes(2)));
    }
}
