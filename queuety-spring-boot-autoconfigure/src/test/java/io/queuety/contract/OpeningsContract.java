package io.queuety.contract;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Permit;
import io.queuety.internal.claim.Round;
import io.queuety.internal.limit.Capacity;
import io.queuety.support.ScratchDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A worker at a full limit sleeps until the first instant at which a place can free: it neither spins nor oversleeps. */
abstract class OpeningsContract extends Part {

    private static final String[] ONE_AN_HOUR = {"handlers.a.rate-limit.max=1", "handlers.a.rate-limit.window=1h"};

    OpeningsContract(ScratchDatabase database) {
        super(database);
    }

    @Test
    void afterALoggedRun() {
        App app = manual(ONE_AN_HOUR);
        app.dispatch(2, A);
        app.drain();

        assertThat(sleepAfter(app, ofMinutes(20))).isBetween(ofMinutes(39), ofMinutes(40));
    }

    @Test
    void duringARunThatMayHaveEndedUnrecorded() {
        App app = manual(ONE_AN_HOUR);
        app.drain();
        app.dispatch(A);

        try (Permit running = app.limiter().tryAcquire("a")) {
            assertThat(sleepAfter(app, ofMinutes(20))).isBetween(ofMinutes(39), ofMinutes(40));
            assertThat(app.limiter().timeUntilAvailable("a")).isEqualTo(HOUR);
            assertThat(sleepAfter(app, HOUR)).isBetween(ofMinutes(59), HOUR);
        }
    }

    @Test
    void duringARunThatCountsFromItsStart() {
        App app = manual(with(ONE_AN_HOUR, "handlers.a.rate-limit.count-from=start"));
        app.drain();
        app.dispatch(A);

        try (Permit running = app.limiter().tryAcquire("a")) {
            app.tester().advance(ofMinutes(10));
            // Stores its start, which the moved clock makes ten minutes later than its claim.
            running.reportCost(1);
            assertThat(sleepAfter(app, ofMinutes(20))).isBetween(ofMinutes(39), ofMinutes(40));
            assertThat(app.limiter().timeUntilAvailable("a")).isBetween(ofMinutes(39), ofMinutes(40));
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {30, 80})
    void untilThePacedSlotOfTheKeyWhoseTurnItIs(long costOfOthers) {
        App app = manual(
                "handlers.a.rate-limit.max=100",
                "handlers.a.rate-limit.window=100m",
                "handlers.a.rate-limit.weighted=true",
                "handlers.a.rate-limit.paced=true");
        app.dispatch(A.key("first").cost(30));
        app.drain();
        app.dispatch(A.key("next").cost(30));
        List.of("x", "y", "z").forEach(key -> app.dispatch(A.key(key).cost(costOfOthers)));

        assertThat(sleepAfter(app, ofMinutes(10))).isBetween(ofMinutes(19), ofMinutes(20));
    }

    private static Duration sleepAfter(App app, Duration time) {
        app.tester().advance(time);
        Round round = app.claim(new Capacity(1, 1, false));
        assertThat(round.claims()).isEmpty();
        return round.next();
    }
}
