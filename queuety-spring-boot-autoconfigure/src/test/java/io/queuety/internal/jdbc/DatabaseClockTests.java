package io.queuety.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.internal.limit.Micros;
import org.junit.jupiter.api.Test;

class DatabaseClockTests {

    private static final long SECOND_NANOS = 1_000_000_000;

    private final DatabaseClock clock = new DatabaseClock();

    @Test
    void aStepBackIsSeenEvenOnceTheClockHasPassedItsLastReading() {
        assertThat(read(100, 0, 0)).isZero();
        assertThat(read(155, 60, 60)).isEqualTo(1);
        assertThat(read(156, 61, 61)).isEqualTo(1);
    }

    @Test
    void aSlowAnswerOrAStepForwardIsNoStepBack() {
        assertThat(read(100, 0, 0)).isZero();
        assertThat(read(101, 1, 9)).isZero();
        assertThat(read(119, 10, 19)).isZero();
        assertThat(read(120, 20, 20)).isZero();
        assertThat(read(500, 21, 21)).isZero();
    }

    private int read(long seconds, long asked, long answered) {
        return clock.stamp(seconds * Micros.SECOND, 0, asked * SECOND_NANOS, answered * SECOND_NANOS)
                .clockSteps();
    }
}
