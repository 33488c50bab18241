package io.queuety.model;

import io.queuety.CountFrom;
import io.queuety.Limit;
import io.queuety.Priority;
import io.queuety.model.Model.Rule;
import io.queuety.model.Model.Work;
import java.time.Duration;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;

/** Random limits in every combination of settings, and random jobs. Every pace is a whole number of minutes. */
public final class Workloads {

    public static final List<String> HANDLERS = List.of("a", "b", "c");

    private Workloads() {}

    public static Arbitrary<List<Rule>> rules() {
        return Combinators.combine(
                        rule("x"), rule("y"), rule("z"), Arbitraries.integers().between(1, 3))
                .as((x, y, z, count) -> List.of(x, y, z).subList(0, count));
    }

    public static Arbitrary<List<Work>> work(long longestRun) {
        return Combinators.combine(
                        Arbitraries.of(HANDLERS),
                        Arbitraries.of("", "k", "K"),
                        Arbitraries.of(Priority.class),
                        Arbitraries.of(1L, 1L, 0L, 2L, 3L, 5L, 12L),
                        Arbitraries.of(0L, 0L, 20L, 45L, 70L),
                        Arbitraries.longs().between(Math.min(1, longestRun), longestRun),
                        Arbitraries.integers().between(0, 4).map(one -> one == 4))
                .as(Work::new)
                .list()
                .ofMinSize(10)
                .ofMaxSize(40);
    }

    private static Arbitrary<Rule> rule(String name) {
        Arbitrary<Limit> limit = Combinators.combine(
                        Arbitraries.of(1, 2, 3, 4, 6, 12),
                        Arbitraries.of(60, 120),
                        Arbitraries.of(0, 0, 1, 2),
                        Arbitraries.of(CountFrom.class),
                        Arbitraries.of(false, true).list().ofSize(4))
                .as((max, window, reserve, from, flags) -> Limit.of(max, Duration.ofMinutes(window))
                        .reserve(Math.min(reserve, max - 1))
                        .countFrom(from)
                        .countFailures(flags.get(0))
                        .paced(flags.get(1))
                        .perKey(flags.get(2))
                        .weighted(flags.get(3)));
        return Combinators.combine(
                        limit,
                        Arbitraries.of(0, 0, 1, 2),
                        Arbitraries.of(HANDLERS).set().ofMinSize(1))
                .as((numbers, concurrency, handlers) -> new Rule(name, numbers, concurrency, handlers));
    }
}
