package io.queuety.internal.limit;

import java.util.Comparator;
import java.util.List;
import java.util.OptionalLong;

/** What the runs of one instant take from a window, until one window after that instant. */
public record Place(long at, long amount) {

    /** Returns the instant of the place whose leaving has freed {@code excess}, or nothing if all do not suffice. */
    public static OptionalLong freeing(long excess, List<Place> places) {
        long freed = 0;
        for (Place place :
                places.stream().sorted(Comparator.comparingLong(Place::at)).toList()) {
            freed += place.amount();
            if (freed >= excess) {
                return OptionalLong.of(place.at());
            }
        }
        return OptionalLong.empty();
    }
}
