package io.queuety.internal.limit;

import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;

/** What the runs of one instant take from a window, until one window after that instant. */
public record WindowEntry(long at, long amount) {

    /** Returns the instant of the entry whose leaving has freed {@code excess}, or nothing if all do not suffice. */
    public static OptionalLong freeing(long excess, List<WindowEntry> entries) {
        long freed = 0;
        for (WindowEntry entry : entries.stream()
                .sorted(Comparator.comparingLong(WindowEntry::at))
                .toList()) {
            freed += entry.amount();
            if (freed >= excess) {
                return OptionalLong.of(entry.at());
            }
        }
        return OptionalLong.empty();
    }
}
