package io.queuety.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.CountFrom;
import io.queuety.Limit;
import io.queuety.LimitStatus;
import io.queuety.actuate.Snapshot.HandlerState;
import io.queuety.actuate.Snapshot.LimitState;
import io.queuety.internal.store.Reports.Backlog;
import io.queuety.internal.store.Reports.RecentRuns;
import io.queuety.internal.usage.ProviderState;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class DrainTests {

    private static final Limit TEN_A_MINUTE = Limit.of(10, Duration.ofMinutes(1));

    @Test
    void aFullLimitOpensOnceAWindow() {
        assertThat(Drain.seconds(limit(TEN_A_MINUTE, 10, 20), 10, 0)).isEqualTo(20);
        assertThat(Drain.seconds(limit(TEN_A_MINUTE, 10, 20), 25, 0)).isEqualTo(140);
    }

    @Test
    void whatFitsStartsAtOnce() {
        assertThat(Drain.seconds(limit(TEN_A_MINUTE, 4, 0), 6, 0)).isZero();
        assertThat(Drain.seconds(limit(TEN_A_MINUTE, 4, 0), 7, 0)).isEqualTo(60);
    }

    @Test
    void theRunsLengthAddsToAWindowThatStartsWhenItEnds() {
        assertThat(Drain.seconds(limit(TEN_A_MINUTE, 0, 0), 30, 5)).isEqualTo(130);
        assertThat(Drain.seconds(limit(TEN_A_MINUTE.countFrom(CountFrom.START), 0, 0), 30, 5))
                .isEqualTo(120);
    }

    @Test
    void aPaceAndAReserveSlowItDown() {
        assertThat(Drain.seconds(limit(TEN_A_MINUTE.paced(true), 1, 2), 6, 0)).isEqualTo(32);
        assertThat(Drain.seconds(limit(TEN_A_MINUTE.reserve(5), 0, 0), 10, 0)).isEqualTo(60);
    }

    @Test
    void workersThatAreSlowerThanTheLimitDecide() {
        assertThat(drain(limit(TEN_A_MINUTE, 1, 0), 1, new RecentRuns(1, 0.01, 0)))
                .contains(2500.0);
    }

    @Test
    void aFullLimitDecidesWhateverThePaceOfItsLastBurst() {
        assertThat(drain(limit(TEN_A_MINUTE, 10, 20), 1, new RecentRuns(1, 0.01, 0)))
                .contains(140.0);
    }

    @Test
    void withoutAWorkerOrAnyPaceItIsUnknown() {
        assertThat(drain(limit(TEN_A_MINUTE, 10, 20), 0, RecentRuns.NONE)).isEmpty();
        assertThat(drain(limit(null, 0, 0), 1, RecentRuns.NONE)).isEmpty();
    }

    @Test
    void aLimitThatResetsOpensAtEachReset() {
        Limit daily = Limit.resetting(10, "0 0 6 * * *", ZoneOffset.UTC).at(Instant.EPOCH);

        assertThat(drain(limit(daily, 4, 0), 1, RecentRuns.NONE)).contains((6 + 24) * 3600.0);
        assertThat(drain(limit(daily.max(29), 4, 0), 1, RecentRuns.NONE)).contains(0.0);
    }

    @Test
    void aBurstSaysNothingOfKeysWithALongWindow() {
        LimitStatus hourly = limit(Limit.of(3, Duration.ofHours(1)), 0, 0).status();
        LimitState perKey = state(hourly, true);

        assertThat(drain(perKey, 1, new RecentRuns(3, 3, 0))).isEmpty();
    }

    private static Optional<Double> drain(LimitState limit, int workers, RecentRuns recent) {
        HandlerState handler = new HandlerState("a", new Backlog(25, 25, 25, 0, 0, 0), 0, workers);
        Snapshot snapshot = new Snapshot(
                Instant.EPOCH,
                new TreeMap<>(Map.of("a", handler)),
                new TreeMap<>(Map.of("a", limit)),
                Map.of(),
                List.of(),
                Map.of(),
                null);
        return new Drain(snapshot, Map.of("a", recent)).of(handler);
    }

    private static LimitState limit(Limit limit, long used, int waitSeconds) {
        LimitStatus status = new LimitStatus(
                "a",
                Optional.ofNullable(limit),
                false,
                used,
                0,
                Optional.empty(),
                false,
                Optional.empty(),
                Duration.ofSeconds(waitSeconds));
        return state(status, false);
    }

    private static LimitState state(LimitStatus status, boolean perKey) {
        LimitBacklog backlog = new LimitBacklog(25, 0, Optional.of(25.0), Set.of(), Set.of());
        List<String> names = List.of("a");
        return new LimitState(status, ProviderState.NONE, perKey, names, names, backlog, status.timeUntilAvailable());
    }
}
