package io.queuety.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;

/** A limit as its provider sees it: the cost of the facts in any span shorter than the window. */
public final class Spans {

    private Spans() {}

    /** Asserts that there are facts, and that no span shorter than the window holds more of their cost than max. */
    public static void assertWithinLimit(Collection<Fact> facts, long max, Duration window) {
        assertThat(facts).as("facts to hold against the limit").isNotEmpty();
        assertThat(fullest(facts, window))
                .as("the most cost in a span shorter than %s, of %d facts", window, facts.size())
                .isLessThanOrEqualTo(max);
    }

    /** Returns the most cost in any span shorter than the window. */
    public static long fullest(Collection<Fact> facts, Duration window) {
        List<Fact> inOrder =
                facts.stream().sorted(Comparator.comparingLong(Fact::nanos)).toList();
        long most = 0;
        long cost = 0;
        int oldest = 0;
        for (Fact newest : inOrder) {
            cost += newest.cost();
            while (newest.since(inOrder.get(oldest)).compareTo(window) >= 0) {
                cost -= inOrder.get(oldest++).cost();
            }
            most = Math.max(most, cost);
        }
        return most;
    }
}
