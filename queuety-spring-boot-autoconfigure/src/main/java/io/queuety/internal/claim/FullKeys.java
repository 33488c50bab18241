package io.queuety.internal.claim;

import io.queuety.internal.limit.Micros;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.TreeSet;

/** Keys that their own limit or pause holds, by the time at which that may end. It keeps those that open soonest. */
final class FullKeys {

    private record Opening(long at, String key) {}

    private final int most;
    private final Map<String, Opening> byKey = new HashMap<>();
    private final NavigableSet<Opening> byTime =
            new TreeSet<>(Comparator.comparingLong(Opening::at).thenComparing(Opening::key));

    FullKeys(int most) {
        this.most = most;
    }

    void add(String key, long opensAt) {
        remove(key);
        Opening opening = new Opening(opensAt, key);
        byKey.put(key, opening);
        byTime.add(opening);
        if (byKey.size() > most) {
            remove(byTime.last().key());
        }
    }

    /** Lets a key open now, if it is here. */
    void open(String key) {
        if (contains(key)) {
            add(key, 0);
        }
    }

    boolean contains(String key) {
        return byKey.containsKey(key);
    }

    boolean remove(String key) {
        Opening opening = byKey.remove(key);
        return opening != null && byTime.remove(opening);
    }

    long nextOpening() {
        return byTime.isEmpty() ? Micros.NEVER : byTime.first().at();
    }

    List<String> takeOpened(long now) {
        List<String> opened = new ArrayList<>();
        while (nextOpening() <= now) {
            String key = byTime.first().key();
            remove(key);
            opened.add(key);
        }
        return opened;
    }
}
