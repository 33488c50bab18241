package io.queuety.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Limit;
import io.queuety.Priority;
import io.queuety.internal.limit.Line.Use;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PlanTests {

    private static final long NOW = 1_000_000 * Micros.SECOND;
    private static final Limit TEN = Limit.of(10, Duration.ofSeconds(10));

    @Test
    void handlersThatShareNothingGoByDueTime() {
        Plan plan = Plan.of(List.of(line("a", Use.START, 1, 2, 5), line("b", Use.START, 3, 4, 6)), 5, 5, 0);

        assertThat(ids(plan)).containsExactly(1L, 2L, 3L, 4L, 5L);
        assertThat(plan.full()).isTrue();
    }

    @Test
    void handlersThatShareALimitTakeTurnsAndWithinOneItsKeys() {
        Line.Source a = new Line.Source("api", new Turn(2), Set.of());
        Line.Source b = new Line.Source("api", new Turn(1), Set.of());
        List<Line> lines = List.of(keyed(a, "y", 4, 5), keyed(a, "x", 1, 2, 3), keyed(b, "", 6, 7, 8, 9));

        assertThat(ids(Plan.of(lines, 8, 8, 0))).containsExactly(6L, 1L, 7L, 4L, 8L, 2L, 9L, 5L);
    }

    @Test
    void aLineHasHadItsChanceUnlessThreadsOrASharedLimitHeldIt() {
        Line ownKeyFull = shared("x", Priority.URGENT, Use.START, false, 1, gauge(TEN, "x", 10));
        Line sharedFull = shared("y", Priority.HIGH, Use.START, false, 1, gauge(TEN, null, 10));
        Line served = shared("z", Priority.NORMAL, Use.START, false, 1);
        Line noThread = shared("w", Priority.LOW, Use.START, false, 1);
        List<Line> lines = List.of(ownKeyFull, sharedFull, served, noThread);

        Plan.of(lines, 1, 1, 0);

        assertThat(lines).filteredOn(Line::hadItsChance).map(Line::key).containsExactly("x", "z");
        assertThat(lines).filteredOn(Line::served).containsExactly(served);
        assertThat(sharedFull.refusedBy())
                .singleElement()
                .extracting(Gauge::used, Gauge::running)
                .containsExactly(10L, 0);
    }

    @Test
    void aJobBehindALargeOneKeepsNoRoomInItsOtherLimits() {
        Gauge tokens = gauge(TEN.weighted(true), null, 1);
        Gauge other = gauge(TEN.weighted(true), null, 0);
        List<Line> lines = List.of(
                shared("", Priority.HIGH, Use.START, false, 10, tokens),
                shared("", Priority.NORMAL, Use.START, false, 9, tokens, other),
                shared("", Priority.LOW, Use.START, false, 3, other));

        assertThat(Plan.of(lines, 9, 9, 0).picks()).hasSize(3);
    }

    @Test
    void enoughHasLeftWhenTheOldestPlacesAddUpToTheExcess() {
        List<Place> places = List.of(new Place(30, 1), new Place(10, 2), new Place(20, 3));

        assertThat(Place.freeing(2, places)).hasValue(10);
        assertThat(Place.freeing(3, places)).hasValue(20);
        assertThat(Place.freeing(7, places)).isEmpty();
    }

    @Test
    void prefetchingStopsAtAJobThatNeedsAFreeThread() {
        Plan plan = Plan.of(List.of(line("a", Use.PREFETCH, 1, 2, 3, 5), line("b", Use.START, 4)), 1, 9, 0);

        assertThat(ids(plan)).containsExactly(1L, 2L, 3L);
        assertThat(plan.full()).isTrue();
    }

    @Test
    void aLineThatAnotherWorkerServesGetsItsShareOfTheRoom() {
        Gauge gauge = gauge(TEN, null, 6);

        Plan plan = Plan.of(
                List.of(
                        shared("", Priority.NORMAL, Use.YIELD, false, 1, gauge),
                        shared("", Priority.NORMAL, Use.START, false, 1, gauge)),
                9,
                9,
                7);

        assertThat(plan.picks())
                .hasSize(2)
                .allMatch(pick -> pick.line().use() == Use.START && pick.line().served());
        assertThat(plan.full()).isFalse();
        assertThat(plan.lastTurn()).isEqualTo(11);
    }

    @Test
    void aLowerPriorityGetsNoRoomWhileAHigherOneHasJobsUnread() {
        Gauge gauge = gauge(TEN, null, 0);

        Plan plan = Plan.of(
                List.of(
                        shared("", Priority.HIGH, Use.START, true, 1, gauge),
                        shared("", Priority.LOW, Use.START, false, 1, gauge)),
                9,
                9,
                0);

        assertThat(plan.picks()).hasSize(3).allMatch(pick -> pick.line().lane().priority() == Priority.HIGH);
    }

    @Test
    void aLargeJobKeepsRoomOnlyWhereNothingNarrowerOrSlowerHoldsIt() {
        Limit weighted = TEN.weighted(true);

        assertThat(smallJobsPast(gauge(weighted, null, 9))).isZero();
        assertThat(smallJobsPast(gauge(weighted, "large", 9))).isEqualTo(3);
        assertThat(smallJobsPast(gauge(Limit.of(10, Duration.ofHours(1)).weighted(true), null, 9)))
                .isEqualTo(3);
        assertThat(smallJobsPast(gauge(TEN, null, 10))).isEqualTo(3);
    }

    @Test
    void everyJobOfAHandlerCountsTowardsALimitThatSomeCarry() {
        Gauge carried = gauge(TEN, null, 7);
        Line.Source source = new Line.Source("a", new Turn(0), Set.of(carried));
        Line plain =
                new Line(lane("a", Priority.HIGH), "", source, new Turn(0), Use.START, List.of(), jobs(1, 1), false);
        Line carrying = new Line(
                lane("a", Priority.LOW), "", source, new Turn(0), Use.START, List.of(carried), jobs(1, 2, 3, 4), false);

        assertThat(ids(Plan.of(List.of(plain, carrying), 9, 9, 0))).containsExactly(1L, 2L, 3L);
    }

    @Test
    void aSlightlyLateStartKeepsItsSlotInThePace() {
        Quota paced = new Quota("api", List.of(), null, TEN.paced(true), 0, 10);

        for (long late : new long[] {Gauge.CATCH_UP, Gauge.CATCH_UP + 1}) {
            Gauge gauge = new Gauge(paced, NOW + late, 0, 0, new Gauge.Pace(NOW - Micros.SECOND, 1));
            gauge.take(1);
            assertThat(gauge.nextSlot()).isEqualTo(NOW + Micros.SECOND + (late > Gauge.CATCH_UP ? late : 0));
        }
    }

    @Test
    void onlyACostAboveTheDeclaredMaxNeverFits() {
        Quota lowered = new Quota(
                "api",
                List.of(),
                null,
                Quota.renumbered(TEN.weighted(true).reserve(2), Limit.of(5, TEN.window())),
                0,
                10);

        assertThat(lowered.neverFits(8, false)).isNull();
        assertThat(lowered.neverFits(10, true)).isNull();
        assertThat(lowered.neverFits(9, false)).contains("9", "max of 10", "reserve of 2");
        assertThat(lowered.neverFits(11, true)).doesNotContain("reserve");
        assertThat(Quota.renumbered(TEN.reserve(9), Limit.of(3, TEN.window())).reserve())
                .isEqualTo(2);
    }

    /** Returns how many jobs of cost 1 pass one of cost 10 that this gauge holds, under an empty limit that all share. */
    private static int smallJobsPast(Gauge holding) {
        Gauge tokens = gauge(TEN.weighted(true), null, 0);
        return Plan.of(
                        List.of(
                                shared("large", Priority.HIGH, Use.START, false, 10, tokens, holding),
                                shared("", Priority.LOW, Use.START, false, 1, tokens)),
                        9,
                        9,
                        0)
                .picks()
                .size();
    }

    private static Gauge gauge(Limit limit, String key, long used) {
        return new Gauge(new Quota("api", List.of(), key, limit, 0, limit.max()), NOW, used, 0, Gauge.Pace.NONE);
    }

    private static Line line(String handler, Use use, long... ids) {
        return new Line(
                lane(handler, Priority.NORMAL),
                "",
                new Line.Source(handler, new Turn(0), Set.of()),
                new Turn(0),
                use,
                List.of(),
                jobs(1, ids),
                false);
    }

    private static Line shared(String key, Priority priority, Use use, boolean partial, long cost, Gauge... gauges) {
        return new Line(
                lane("any", priority),
                key,
                new Line.Source("api", new Turn(0), Set.of()),
                new Turn(0),
                use,
                List.of(gauges),
                jobs(cost, 1, 2, 3),
                partial);
    }

    private static Line keyed(Line.Source source, String key, long... ids) {
        return new Line(
                lane("any", Priority.NORMAL), key, source, new Turn(0), Use.START, List.of(), jobs(1, ids), false);
    }

    private static Lane lane(String handler, Priority priority) {
        return new Lane(0, handler, "", priority, null, false);
    }

    private static List<Candidate> jobs(long cost, long... ids) {
        return LongStream.of(ids).mapToObj(id -> new Candidate(id, id, cost)).toList();
    }

    private static List<Long> ids(Plan plan) {
        return plan.picks().stream().map(pick -> pick.job().id()).toList();
    }
}
