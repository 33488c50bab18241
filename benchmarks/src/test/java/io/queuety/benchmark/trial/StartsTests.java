package io.queuety.benchmark.trial;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class StartsTests {

    private static final Duration WINDOW = Duration.ofMillis(1);

    @Test
    void startsAWholeWindowApartShareNoSpan() {
        assertThat(new Starts(List.of(1_000L, 0L, 500L)).mostWithin(WINDOW)).isEqualTo(2);
        assertThat(new Starts(List.of(999L, 0L, 500L)).mostWithin(WINDOW)).isEqualTo(3);
    }

    @Test
    void theFirstBurstDoesNotCountAsUse() {
        Starts starts = new Starts(List.of(0L, 0L, 1_000L, 1_000L, 2_250L, 2_250L, 3_500L, 3_500L));

        assertThat(starts.use(2, WINDOW)).isEqualTo(0.8);
    }
}
