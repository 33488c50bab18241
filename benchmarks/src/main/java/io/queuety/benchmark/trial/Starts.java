package io.queuety.benchmark.trial;

import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** The instants at which runs started, in microseconds and in order. */
record Starts(List<Long> micros) {

    Starts {
        micros = micros.stream().sorted().toList();
    }

    /** Returns the most starts in any span shorter than a window. */
    int mostWithin(Duration window) {
        int most = 0;
        int first = 0;
        for (int last = 0; last < micros.size(); last++) {
            while (micros.get(last) - micros.get(first) >= window.toNanos() / 1000) {
                first++;
            }
            most = Math.max(most, last - first + 1);
        }
        return most;
    }

    /**
     * Returns the share of the quota that was used: the window over the mean time that {@code max} starts took. The
     * first {@code max} are left out, since an unused limit lets them all start at once.
     */
    double use(int max, Duration window) {
        double mean = IntStream.range(max, micros.size() - max)
                .mapToLong(i -> micros.get(i + max) - micros.get(i))
                .average()
                .orElseThrow();
        return window.toNanos() / 1e3 / mean;
    }
}
