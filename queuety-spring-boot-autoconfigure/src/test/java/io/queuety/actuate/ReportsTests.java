package io.queuety.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import io.queuety.JobRequest;
import io.queuety.LimitStatus;
import io.queuety.Permit;
import io.queuety.QueuetyRateLimiter;
import io.queuety.QueuetyTemplate;
import io.queuety.actuate.Snapshot.LimitState;
import io.queuety.actuate.Views.Breaker;
import io.queuety.actuate.Views.Breaker.State;
import io.queuety.actuate.Views.HandlerRow;
import io.queuety.actuate.Views.LimitDetail;
import io.queuety.actuate.Views.Overview;
import io.queuety.actuate.Views.QueueRow;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Reports;
import io.queuety.internal.store.Reports.Counting;
import io.queuety.internal.usage.LimitInspector;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import io.queuety.test.QueuetyTester;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;

/** The sums behind the pages and gauges, on every database, over rows that the engine wrote. */
@ParameterizedClass
@EnumSource(TestDatabase.class)
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class ReportsTests {

    private static final JobRequest PLAIN = JobRequest.of("plain", "");
    private static final JobRequest KEYED = JobRequest.of("keyed", "");
    private static final JobRequest FREE = JobRequest.of("free", "");
    private static final JobRequest FAILING = JobRequest.of("free", "fail");

    @Parameter
    TestDatabase kind;

    private ScratchDatabase database;
    private ConfigurableApplicationContext shop;
    private QueuetyTester tester;
    private QueuetyRateLimiter limiter;
    private Reports reports;
    private Snapshots snapshots;

    @BeforeParameterizedClassInvocation
    void start() {
        database = kind.create();
        shop = Shop.start(database.url(), "queuety.worker.enabled=false");
        shop.getBean(GaugeRefresher.class).stop();
        tester = shop.getBean(QueuetyTester.class);
        limiter = shop.getBean(QueuetyRateLimiter.class);
        reports = shop.getBean(Reports.class);
        snapshots = shop.getBean(Snapshots.class);
    }

    @AfterParameterizedClassInvocation
    void stop() {
        try (ScratchDatabase dropped = database;
                ConfigurableApplicationContext closed = shop) {
            database = null;
            shop = null;
        }
    }

    @BeforeEach
    void reset() {
        tester.reset();
    }

    @Test
    void theOverviewCountsJobsByHandlerAndQueueButNoPermit() {
        dispatch(1, JobRequest.of("plain", "fail"));
        dispatch(10, PLAIN);
        dispatch(1, PLAIN.queue("later").delay(Duration.ofDays(1)));
        dispatch(2, JobRequest.of("Plain", ""));
        tester.drain();
        assertThat(pages().overview().handlers())
                .filteredOn(handler -> handler.runsLastMinute() > 0)
                .extracting(HandlerRow::name, HandlerRow::runsLastMinute)
                .containsExactly(tuple("plain", 4L));
        tester.advance(Duration.ofMinutes(10));

        try (Permit open = limiter.tryAcquire("keyed")) {
            Overview overview = pages().overview();

            assertThat(open.granted()).isTrue();
            assertThat(overview.handlers())
                    .filteredOn(handler -> handler.pending() + handler.processing() + handler.runsLastMinute() > 0)
                    .allSatisfy(
                            handler -> assertThat(handler.oldestDueSeconds()).isBetween(600.0, 900.0))
                    .extracting(HandlerRow::name, HandlerRow::pending, HandlerRow::due, HandlerRow::failed)
                    .containsExactly(tuple("Plain", 2L, 2L, 0L), tuple("plain", 8L, 7L, 1L));
            assertThat(overview.queues())
                    .containsExactly(
                            new QueueRow("default", 9, 9, 0, 1),
                            new QueueRow("later", 1, 0, 0, 0),
                            new QueueRow("tenants", 0, 0, 0, 0));
        }
    }

    @Test
    void theHistoryIsWhatTheLimiterSaidAtTheTime() {
        record Sample(String name, String key, long at, long used) {}
        List<Sample> samples = new ArrayList<>();
        try (Permit open = limiter.tryAcquire("tokens", 7)) {
            assertThat(open.granted()).isTrue();
            for (int round = 0; round < 6; round++) {
                String payload = round == 1 ? "fail" : "";
                if (round < 4) {
                    dispatch(1, JobRequest.of("plain", payload).cost(5));
                    dispatch(1, JobRequest.of("strict", payload).cost(11));
                    dispatch(1, round == 2 ? KEYED : KEYED.key("acme"));
                    dispatch(1, KEYED.key("Acme"));
                }
                tester.drain();
                long at = Micros.of(snapshot().now());
                for (String name : List.of("plain", "strict", "tokens")) {
                    samples.add(new Sample(name, null, at, limiter.status(name).used()));
                }
                samples.add(new Sample("keyed", "", at, limiter.status("keyed").used()));
                samples.add(new Sample(
                        "keyed", "acme", at, limiter.status("keyed", "acme").used()));
                tester.advance(Duration.ofMinutes(25));
            }
            Snapshot snapshot = snapshot();

            assertThat(samples).extracting(Sample::used).contains(0L, 1L, 2L, 3L, 7L + 5 + 11);
            assertThat(samples).allSatisfy(sample -> {
                LimitStatus status = snapshot.limit(sample.name()).status();
                Counting counting = LimitUse.counting(snapshot.limit(sample.name()), status);
                assertThat(reports.useOverTime(counting, sample.key(), sample.at(), 1, 1))
                        .containsExactly(sample.used());
            });
        }
    }

    @Test
    void aPlaceIsHeldFromItsStartUntilJustBeforeItsWindowEnds() {
        database.jdbc().update("""
                INSERT INTO queuety_logs (job_id, started_at, under_way_at, finished_at, cost, claim, attempt, outcome, handler, job_key)
                VALUES (1, 1000, 1000, 1010, 1, 1, 1, 'COMPLETED', 'a', ''),
                       (2, 1011, 1011, 1021, 10, 1, 1, 'COMPLETED', 'a', ''),
                       (3, 1010, 1010, 1040, 100, 1, 1, 'FAILED', 'a', ''),
                       (4, 900, 900, 981, 1000, 1, 1, 'LOST', 'a', '')
                """);

        assertThat(useEveryTenFrom1000(20, false, false)).containsExactly(1001L, 101L, 111L, 110L, 10L, 0L, 0L);
        assertThat(useEveryTenFrom1000(20, false, true)).containsExactly(1001L, 101L, 111L, 110L, 110L, 100L, 0L);
        assertThat(useEveryTenFrom1000(20, true, false)).containsExactly(1L, 101L, 110L, 10L, 0L, 0L, 0L);
        assertThat(useEveryTenFrom1000(0, false, true)).containsExactly(1L, 100L, 110L, 100L, 0L, 0L, 0L);
    }

    @Test
    void theBusiestKeysComeByUseAndThenByBacklog() {
        dispatch(1, KEYED.key("expired"));
        tester.drain();
        tester.advance(Duration.ofMinutes(61));
        limiter.pause("keyed", "paused");
        dispatch(9, KEYED.key("paused"));
        dispatch(3, KEYED.key("acme"));
        dispatch(5, KEYED.key("Acme"));
        dispatch(1, KEYED);
        dispatch(4, JobRequest.of("keyed", "fail").key("failing"));
        tester.drain();

        LimitDetail limit = pages().limit(new Request(Map.of("name", "keyed")));

        assertThat(limit.keys())
                .extracting(row -> row.key().orElse(""), row -> row.status().used(), row -> row.pending())
                .containsExactly(
                        tuple("Acme", 2L, 3L), tuple("acme", 2L, 1L), tuple("", 1L, 0L), tuple("paused", 0L, 9L));
        assertThat(limit.history().orElseThrow().used())
                .hasSize(121)
                .startsWith(0L)
                .endsWith(2L);
        assertThat(pages().limit(new Request(Map.of("name", "keyed", "keys", "1")))
                        .keys())
                .extracting(row -> row.key())
                .containsExactly(Optional.of("Acme"));
    }

    @Test
    void aWeightedLimitWaitsWhileItsNextJobDoesNotFit() {
        dispatch(3, PLAIN.cost(60));
        tester.drain();

        assertThat(limiter.isLimited("tokens")).isFalse();
        assertThat(pages().overview().limits())
                .filteredOn(limit -> limit.status().waitSeconds() > 3000)
                .allSatisfy(
                        limit -> assertThat(limit.drainSeconds().orElseThrow()).isGreaterThan(3000))
                .extracting(limit -> limit.name())
                .containsExactly("plain", "tokens");
    }

    @Test
    void eachUnitShowsItsOwnUseBacklogAndNextStart() {
        dispatch(3, JobRequest.of("chat", "").cost("in", 60).cost("out", 70));
        dispatch(1, JobRequest.of("chat", "").cost(55));
        tester.drain();

        LimitDetail input = limit("input");
        LimitDetail output = limit("output");

        assertThat(input.status().rate().orElseThrow().unit()).hasValue("in");
        assertThat(usedNow("input")).isEqualTo(60);
        assertThat(usedNow("output")).isEqualTo(70);
        assertThat(input.due()).isEqualTo(3);
        assertThat(input.dueCost()).hasValue(175.0);
        assertThat(output.dueCost()).hasValue(195.0);
        assertThat(input.status().waitSeconds()).isBetween(3500.0, 3600.0);
        assertThat(output.status().waitSeconds()).isBetween(7100.0, 7200.0);
        assertThat(output.drainSeconds().orElseThrow()).isGreaterThan(14_000);
        assertThat(reports.dueCosts(Micros.of(output.now()), 1)).isEmpty();
    }

    @Test
    void aLimitHasTheJobsThatNameItAndNoOthersOfTheirHandler() {
        dispatch(3, FREE.limits("tokens").cost(60));
        tester.drain();
        dispatch(5, FREE);

        LimitDetail tokens = limit("tokens");

        assertThat(tokens.handlers()).extracting(HandlerRow::name).containsExactly("free", "plain", "strict");
        assertThat(usedNow("tokens")).isEqualTo(60);
        assertThat(tokens.due()).isEqualTo(2);
        assertThat(tokens.dueCost()).hasValue(120.0);
        assertThat(tokens.status().waitSeconds()).isGreaterThan(3000);
        assertThat(tokens.drainSeconds()).isEmpty();
        assertThat(limit("free").status().waitSeconds()).isZero();
        assertThat(limit("free").drainSeconds()).isEmpty();
    }

    @Test
    void aLimitThatResetsCountsByPeriod() {
        JobRequest job = FREE.limits("hourly").cost("in", 8);
        tester.advance(Duration.between(snapshot().now(), nextReset()).plusMinutes(50));
        Instant reset = nextReset();
        dispatch(2, job.key("early"));
        tester.drain();
        tester.advance(Duration.ofMinutes(20));
        dispatch(5, job.key("late"));
        dispatch(1, job.key("early"));
        tester.drain();
        dispatch(4, FREE.key("late"));

        LimitDetail hourly = limit("hourly");

        assertThat(hourly.status().rate().orElseThrow().zone()).hasValue("Asia/Kolkata");
        assertThat(nextReset()).isEqualTo(reset.plusSeconds(3600));
        assertThat(hourly.keys())
                .extracting(row -> row.key().orElseThrow(), row -> row.status().used(), row -> row.pending())
                .containsExactly(tuple("late", 16L, 3L), tuple("early", 8L, 0L));
        LimitState state = snapshot().limit("hourly");
        long step = Micros.of(Duration.ofMinutes(7));
        assertThat(reports.useOverTime(
                        LimitUse.counting(state, state.status()), "early", Micros.of(reset) - 2 * step, step, 6))
                .containsExactly(0L, 16L, 0L, 0L, 8L, 8L);
    }

    @Test
    void aProvidersReportShowsUntilItsResetAndOnlyForItsKey() {
        try (Permit permit = limiter.tryAcquire("keyed", "acme")) {
            permit.reportRemaining("keyed", 1, Duration.ofMinutes(5));
        }

        LimitDetail keyed = limit("keyed");

        assertThat(keyed.status().report()).isEmpty();
        Views.Report report = keyed.keys().get(0).status().report().orElseThrow();
        assertThat(report.remaining()).isEqualTo(1);
        assertThat(report.until())
                .isBetween(keyed.now().plusSeconds(240), keyed.now().plusSeconds(300));
        tester.advance(Duration.ofMinutes(5));
        assertThat(limit("keyed").keys().get(0).status().report()).isEmpty();
    }

    @Test
    void aBreakerIsListedAndShowsEachState() {
        assertThat(pages().overview().limits()).extracting(row -> row.name()).contains("fragile");
        dispatch(1, FAILING.limits("fragile"));
        tester.drain();
        assertThat(breaker()).extracting(Breaker::state, Breaker::failures).containsExactly(State.CLOSED, 1);

        dispatch(1, FAILING.limits("fragile"));
        tester.drain();
        assertThat(breaker().state()).isEqualTo(State.PAUSED);
        assertThat(breaker().pausedUntil())
                .isPresent()
                .isEqualTo(limiter.status("fragile").pausedUntil());

        tester.advance(Duration.ofMinutes(10));
        assertThat(breaker().state()).isEqualTo(State.TRYING);

        dispatch(1, FREE.limits("fragile"));
        tester.drain();
        assertThat(breaker()).extracting(Breaker::state, Breaker::failures).containsExactly(State.CLOSED, 0);
    }

    @Test
    void aKeysBreakerShowsInItsRow() {
        dispatch(3, FAILING.limits("tenant").key("down"));
        tester.drain();
        dispatch(1, FREE.limits("tenant").key("up"));

        assertThat(limit("tenant").keys())
                .extracting(
                        row -> row.key().orElseThrow(),
                        row -> row.status().breaker().orElseThrow().state())
                .containsExactly(tuple("down", State.PAUSED), tuple("up", State.CLOSED));
    }

    private LimitDetail limit(String name) {
        return pages().limit(new Request(Map.of("name", name)));
    }

    private Breaker breaker() {
        return limit("fragile").status().breaker().orElseThrow();
    }

    private Instant nextReset() {
        return limit("hourly").status().rate().orElseThrow().nextReset().orElseThrow();
    }

    private long usedNow(String name) {
        Snapshot snapshot = snapshot();
        LimitState limit = snapshot.limit(name);
        return reports.useOverTime(LimitUse.counting(limit, limit.status()), null, Micros.of(snapshot.now()), 1, 1)
                .get(0);
    }

    private List<Long> useEveryTenFrom1000(long window, boolean fromStart, boolean countFailures) {
        return reports.useOverTime(
                new Counting(List.of("a"), window, null, fromStart, countFailures, true), null, 1000, 10, 7);
    }

    private void dispatch(int count, JobRequest request) {
        shop.getBean(QueuetyTemplate.class).dispatchAll(Collections.nCopies(count, request));
    }

    private Snapshot snapshot() {
        snapshots.expire();
        return snapshots.current();
    }

    private ClusterPages pages() {
        snapshots.expire();
        return new ClusterPages(
                snapshots,
                reports,
                new LimitUse(reports, shop.getBean(LimitInspector.class), new Grants(false, true, true)));
    }
}
