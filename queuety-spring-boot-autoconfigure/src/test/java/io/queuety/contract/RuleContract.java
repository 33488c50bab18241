package io.queuety.contract;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.queuety.Job;
import io.queuety.JobStatus;
import io.queuety.Limit;
import io.queuety.LimitStatus;
import io.queuety.LogEntry;
import io.queuety.support.ScratchDatabase;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The rule of a plain limit, and the three ways to set one. */
abstract class RuleContract extends Part {

    private static final String[] THREE_AN_HOUR = {"handlers.a.rate-limit.max=3", "handlers.a.rate-limit.window=1h"};

    RuleContract(ScratchDatabase database) {
        super(database);
    }

    @Test
    void heldJobsAreUntouchedAndStartInOrderAsTheWindowSlides() {
        App app = manual(THREE_AN_HOUR);
        app.dispatch(A);
        app.drain();
        app.tester().advance(ofMinutes(30));
        List<Long> ids = app.dispatch(6, A);
        Job last = app.job(ids.get(5));
        long unlimited = app.dispatch(B);

        assertThat(app.drain()).extracting(LogEntry::jobId).containsExactly(ids.get(0), ids.get(1), unlimited);
        assertThat(app.limiter().isLimited("a")).isTrue();
        assertThat(app.limiter().timeUntilAvailable("a")).isBetween(ofMinutes(29), ofMinutes(30));
        assertThat(app.after(ofMinutes(29))).isEmpty();
        assertThat(app.after(ofMinutes(1))).extracting(LogEntry::jobId).containsExactly(ids.get(2));
        assertThat(app.after(ofMinutes(30))).extracting(LogEntry::jobId).containsExactly(ids.get(3), ids.get(4));
        assertThat(app.job(last.id())).isEqualTo(last);
        for (String name : List.of("b", "unknown")) {
            assertThat(app.limiter().isLimited(name)).isFalse();
            assertThat(app.limiter().timeUntilAvailable(name)).isZero();
        }
    }

    @Test
    void aFailedRunGivesItsPlaceBackUnlessFailuresCount() {
        App app = manual(with(
                THREE_AN_HOUR,
                "handlers.b.rate-limit.max=3",
                "handlers.b.rate-limit.window=1h",
                "handlers.b.rate-limit.count-failures=true"));
        app.script().on("a", Script.FAIL);
        app.script().on("b", Script.FAIL);
        app.dispatch(5, A.maxAttempts(1));
        app.dispatch(5, B.maxAttempts(1));

        app.drain();

        assertThat(app.script().calls("a")).hasSize(5);
        assertThat(app.script().calls("b")).hasSize(3);
    }

    @Test
    void runningJobsCountUntilTheyEndAndAWindowMore() {
        App app = worker(THREE_AN_HOUR);
        CountDownLatch release = app.script().hold("a");
        app.dispatch(5, A);
        app.awaitCalls("a", 3);
        app.awaitStatus(app.dispatch(B), JobStatus.COMPLETED);

        assertThat(app.limiter().status("a"))
                .extracting(LimitStatus::used, LimitStatus::running, LimitStatus::timeUntilAvailable)
                .containsExactly(3L, 3, HOUR);
        release.countDown();
        app.awaitCount(JobStatus.COMPLETED, 4);
        app.awaitStatus(app.dispatch(B), JobStatus.COMPLETED);
        assertThat(app.script().calls("a")).hasSize(3);
    }

    @Test
    void countingFromTheStartFreesThePlaceOfAJobThatStillRuns() {
        App app = worker(
                "handlers.a.rate-limit.max=1",
                "handlers.a.rate-limit.window=500ms",
                "handlers.a.rate-limit.count-from=start",
                "worker.sleep=1h");
        app.script().hold("a");

        app.dispatch(3, A);

        app.awaitCalls("a", 3);
        assertThat(app.script().gaps("a")).allMatch(gap -> gap.toMillis() >= 500);
    }

    @Test
    void aWorkerWakesWhenTheWindowOpens() {
        App app = worker("handlers.a.rate-limit.max=1", "handlers.a.rate-limit.window=200ms", "worker.sleep=1h");

        app.dispatch(4, A);

        app.awaitCalls("a", 4);
        assertThat(app.script().gaps("a")).allMatch(gap -> gap.toMillis() >= 200);
    }

    @Test
    void aLargeWindowIsCountedExactlyAsItSlides() {
        String[] limit = {"handlers.a.rate-limit.max=500", "handlers.a.rate-limit.window=3m"};
        App app = worker(limit);
        App clock = manual(limit);
        app.dispatch(300, A);
        app.awaitCount(JobStatus.COMPLETED, 300);
        assertThat(clock.limiter().status("a").used()).isEqualTo(300);
        app.dispatch(300, A);
        app.awaitCount(JobStatus.COMPLETED, 500);
        app.awaitStatus(app.dispatch(B), JobStatus.COMPLETED);

        assertThat(List.of(app, app, clock, clock))
                .map(each -> each.limiter().status("a").used())
                .containsOnly(500L);
        app.close();
        assertThat(clock.after(ofMinutes(3))).hasSize(100);
        assertThat(clock.limiter().status("a").used()).isEqualTo(100);
    }

    @Test
    void aRememberedCountGoesAfterFiveMinutesOrAReset() {
        App app = manual(THREE_AN_HOUR);
        app.dispatch(9, A);
        app.drain();
        assertThat(Stream.generate(app::drain).limit(2)).allMatch(List::isEmpty);

        app.jdbc().update("DELETE FROM queuety_logs");
        assertThat(app.after(ofMinutes(5))).hasSize(3);

        assertThat(Stream.generate(app::drain).limit(2)).allMatch(List::isEmpty);
        app.tester().reset();
        app.tester().advance(ofMinutes(5));
        assertThat(app.limiter().status("a").used()).isZero();
    }

    @Test
    void aRegisteredLimitKeepsTheHistoryAndOutlivesARestart() {
        App app = manual(with(THREE_AN_HOUR, "handlers.a.rate-limit.count-failures=true"));
        App client = client();
        app.dispatch(20, A);
        assertThat(app.drain()).hasSize(3);

        client.limiter().register("a", 5, HOUR);
        assertThat(app.drain()).hasSize(2);
        app.close();
        App restarted = manual(with(THREE_AN_HOUR, "handlers.a.rate-limit.count-failures=true"));
        assertThat(restarted.drain()).isEmpty();
        assertThat(client.limiter().status("a").limit())
                .contains(Limit.of(5, HOUR).countFailures(true));
        assertThat(client.limiter().status("a").registered()).isTrue();
        client.limiter().register("a", 1, HOUR);
        assertThat(restarted.after(HOUR)).hasSize(1);
        client.limiter().unregister("a");
        assertThat(restarted.drain()).hasSize(2);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> client.limiter().register("a", 0, HOUR))
                .withMessageContainingAll("'a'", "0");
    }

    @Test
    void aLimitAtDispatchBindsOnlyItsJobsAndLapsesWithThem() {
        App app = manual();
        List<Long> carrying = app.dispatch(2, A.rateLimit(2, HOUR).delay(ofMinutes(1)));
        app.dispatch(A);
        app.drain();
        assertThat(app.after(ofMinutes(1))).extracting(LogEntry::jobId).containsExactly(carrying.get(0));
        assertThat(app.limiter().isLimited("a")).isTrue();

        long plain = app.dispatch(A);
        assertThat(app.drain()).extracting(LogEntry::jobId).containsExactly(plain);
        assertThat(app.after(ofMinutes(59))).isEmpty();
        assertThat(app.after(ofMinutes(1))).hasSize(1);
        app.dispatch(2, A);
        app.drain();
        assertThat(app.limiter().isLimited("a")).isFalse();
    }

    @Test
    void theNewestWorkersDeclarationHoldsAndAClientChangesNone() {
        App old = worker(THREE_AN_HOUR);
        manual("handlers.a.rate-limit.max=9", "handlers.a.rate-limit.window=1h");
        assertThat(old.limiter().status("a").limit()).contains(Limit.of(3, HOUR));
        old.dispatch(5, A);
        old.awaitCount(JobStatus.COMPLETED, 3);

        worker("worker.queues=other");

        old.awaitCount(JobStatus.COMPLETED, 5);
        assertThat(old.limiter().status("a").limit()).isEmpty();
    }
}
