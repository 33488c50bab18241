package io.queuety.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class SpansTests {

    private static final Duration WINDOW = Duration.ofNanos(100);

    @Test
    void factsAWholeWindowApartShareNoSpan() {
        assertThat(Spans.fullest(List.of(at(0, 1), at(100, 1), at(200, 1)), WINDOW))
                .isEqualTo(1);
    }

    @Test
    void findsABurstAcrossTheEdgeOfFixedWindows() {
        List<Fact> facts = List.of(at(189, 4), at(0, 1), at(90, 2), at(110, 3));

        assertThat(Spans.fullest(facts, WINDOW)).isEqualTo(9);
        Spans.assertWithinLimit(facts, 9, WINDOW);
        assertThatThrownBy(() -> Spans.assertWithinLimit(facts, 8, WINDOW)).isInstanceOf(AssertionError.class);
    }

    @Test
    void noFactsProveNothing() {
        assertThatThrownBy(() -> Spans.assertWithinLimit(List.of(), 1, WINDOW)).isInstanceOf(AssertionError.class);
    }

    private static Fact at(long nanos, long cost) {
        return new Fact(nanos, 1, "call", 0, 0, "", cost);
    }
}
