package io.queuety.internal.admission;

import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.store.Backlog;
import io.queuety.internal.store.Backlog.KeyHead;
import io.queuety.internal.store.Backlog.Part;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads the first due jobs of some lanes: of each key apart, where limits may tell keys apart. */
final class Lineup {

    private static final int LEAST_READ = 400;
    private static final int LEAST_KEYS = 100;

    /** The first due jobs of a lane or key, and whether more may be due. */
    record Entry(Lane lane, String key, List<Candidate> due, boolean partial) {}

    private record Wanted(Lane lane, String key) {}

    private final List<Entry> entries = new ArrayList<>();
    private final Map<Lane, KeySweep.Page> pages = new HashMap<>();

    Lineup(Backlog backlog, LaneMemory memory, List<Lane> whole, List<Lane> byKey, long now, int most) {
        List<Wanted> wanted = new ArrayList<>();
        whole.forEach(lane -> wanted.add(new Wanted(lane, "")));
        for (Lane lane : byKey) {
            KeySweep.Page page = memory.sweep(lane)
                    .read(backlog, lane.id(), now, Math.max(8, Math.max(LEAST_KEYS, most) / byKey.size()));
            pages.put(lane, page);
            Stream<KeyHead> due = page.heads().stream()
                    .filter(head ->
                            head.first().runAt() <= now && !page.outOfTurn().contains(head.key()));
            if (page.whole()) {
                due.sorted(Comparator.comparing(KeyHead::first, Candidate.DUE_ORDER))
                        .forEach(head -> wanted.add(new Wanted(lane, head.key())));
            } else {
                due.forEach(head -> entries.add(new Entry(lane, head.key(), List.of(head.first()), true)));
                page.outOfTurn().forEach(key -> wanted.add(new Wanted(lane, key)));
            }
        }
        if (wanted.isEmpty()) {
            return;
        }
        // Few lanes are read deep enough to merge exactly; many share a read that does not grow with their number.
        int depth = Math.min(most + 1, Math.max(2, Math.max(LEAST_READ, 2 * most) / wanted.size()));
        Iterator<List<Candidate>> first = backlog.peek(
                        wanted.stream()
                                .map(part -> new Part(part.lane().id(), part.key()))
                                .toList(),
                        now,
                        depth)
                .iterator();
        for (Wanted part : wanted) {
            List<Candidate> due = first.next();
            if (!due.isEmpty()) {
                entries.add(new Entry(part.lane(), part.key(), due, due.size() == depth));
            }
        }
    }

    List<Entry> entries() {
        return entries;
    }

    Optional<KeySweep.Page> page(Lane lane) {
        return Optional.ofNullable(pages.get(lane));
    }
}
