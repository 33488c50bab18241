package io.queuety.internal.admission;

import io.queuety.internal.limit.Line;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Backlog;
import io.queuety.internal.store.Backlog.KeyHead;
import java.util.Collection;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * Goes round a lane's keys, a page at a time, reading only each key's first job. Where there are more keys than a
 * page and threads are left over, the newest keys and the last ones served are looked at out of turn, so that a sea of
 * full keys does not delay them.
 */
final class KeySweep {

    private static final int OUT_OF_TURN = 32;

    /** Some keys with their first jobs, and some out of turn. */
    record Page(List<KeyHead> heads, Set<String> outOfTurn, boolean last, boolean whole) {}

    private final Set<String> busy = new LinkedHashSet<>();
    private String cursor = "";
    private boolean threadsLeft = true;
    private boolean served;
    private long opening = Micros.NEVER;

    Page read(Backlog backlog, long lane, long now, int size) {
        List<KeyHead> heads = backlog.keys(lane, cursor, size);
        boolean last = heads.size() < size;
        boolean whole = last && cursor.isEmpty();
        Set<String> outOfTurn = new LinkedHashSet<>();
        if (!whole) {
            outOfTurn.addAll(busy);
            if (threadsLeft) {
                outOfTurn.addAll(backlog.newestKeys(lane, now, OUT_OF_TURN));
            }
        }
        return new Page(heads, outOfTurn, last, whole);
    }

    /**
     * Moves past the keys that have had their chance. Returns the lane's next opening if no key has room, and nothing
     * if there is more to look at.
     */
    OptionalLong advance(Page page, Collection<Line> lines, long pageOpening, boolean threadsLeft) {
        this.threadsLeft = threadsLeft;
        rememberBusy(lines);
        Map<String, Line> byKey = lines.stream().collect(Collectors.toMap(Line::key, line -> line));
        boolean servedNow = lines.stream().anyMatch(Line::served);
        served |= servedNow;
        opening = Math.min(opening, pageOpening);
        for (KeyHead head : page.heads()) {
            Line line = byKey.get(head.key());
            if (line != null && !line.hadItsChance()) {
                // It stays first, until there is a thread for it or room in a limit that all keys share.
                return servedNow || line.refusedBy().isEmpty() ? OptionalLong.empty() : OptionalLong.of(pageOpening);
            }
            cursor = page.whole() ? "" : head.key();
        }
        if (!page.last()) {
            return OptionalLong.empty();
        }
        OptionalLong rest = (page.whole() ? servedNow : served)
                ? OptionalLong.empty()
                : OptionalLong.of(page.whole() ? pageOpening : opening);
        cursor = "";
        served = false;
        opening = Micros.NEVER;
        return rest;
    }

    private void rememberBusy(Collection<Line> lines) {
        Set<String> open = lines.stream()
                .filter(line -> line.refusedBy().isEmpty())
                .map(Line::key)
                .collect(Collectors.toSet());
        busy.retainAll(open);
        if (threadsLeft) {
            lines.stream()
                    .filter(line -> line.served() && open.contains(line.key()))
                    .limit(OUT_OF_TURN - busy.size())
                    .forEach(line -> busy.add(line.key()));
        }
    }
}
