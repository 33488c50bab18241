package io.queuety.benchmark.trial;

import java.util.List;

/** The median of some figures, and their range. */
public record Spread(double median, double least, double most) {

    public static Spread of(List<Double> figures) {
        List<Double> sorted = figures.stream().sorted().toList();
        int size = sorted.size();
        return new Spread((sorted.get((size - 1) / 2) + sorted.get(size / 2)) / 2, sorted.get(0), sorted.get(size - 1));
    }
}
