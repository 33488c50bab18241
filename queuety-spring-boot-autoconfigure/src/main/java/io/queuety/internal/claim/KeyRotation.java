package io.queuety.internal.claim;

import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.QueueResult;
import io.queuety.internal.store.PendingJobs;
import io.queuety.internal.store.PendingJobs.KeyHead;
import io.queuety.internal.store.PendingJobs.LaneHead;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.ToLongFunction;

/**
 * The keys of one lane that have a due job, in the order of their turns. A key that is served goes to the back, and so
 * does a new one. A key whose own limit is full steps out until that opens, so it costs the others nothing.
 */
final class KeyRotation {

    /** With more keys than this, a served key is forgotten, and its next turn comes when it is found again. */
    private static final int MOST = 10_000;

    private static final int SPARE = 8;

    /** A key in line, and a job that is not after its first. */
    record KeyTurn(String key, long turn, Candidate from) {}

    private final KeyFinder finder;
    private final LongSupplier turns;
    private final Map<String, KeyTurn> line = new LinkedHashMap<>();
    private final FullKeys full = new FullKeys(MOST);
    private final Set<String> unanswered = new HashSet<>();
    private boolean foundNew;
    private boolean mostlyFull = true;

    KeyRotation(KeyFinder finder, LongSupplier turns) {
        this.finder = finder;
        this.turns = turns;
    }

    void onChange() {
        finder.onChange();
    }

    /** Notes that a key's limits may have room earlier than was foreseen. */
    void onRoomFreed(String key) {
        full.open(key);
    }

    /** Adds the keys that have room again, and searches for new ones. It needs no lock. */
    void refill(PendingJobs pending, LaneHead lane, long now, int wanted) {
        full.takeOpened(now).forEach(key -> join(key, lane.first()));
        foundNew = false;
        if (line.size() >= MOST) {
            return;
        }
        for (KeyHead head : finder.step(pending, lane.lane(), now, wanted)) {
            // Room that another process frees comes without a signal, so a full key is tried again on each pass.
            boolean wasFull = full.remove(head.key());
            foundNew |= !wasFull && !line.containsKey(head.key());
            join(head.key(), head.first());
        }
        finder.newestKeys(pending, lane, now).stream()
                .filter(key -> !full.contains(key) && !line.containsKey(key))
                .forEach(key -> join(key, lane.first()));
    }

    /** Returns the keys whose turn is next: enough for so many jobs, or up to {@code most} where many have no room. */
    List<KeyTurn> next(int jobs, int most) {
        List<KeyTurn> next = line.values().stream()
                .limit(mostlyFull ? most : Math.min(most, jobs + SPARE))
                .toList();
        unanswered.clear();
        next.forEach(turn -> unanswered.add(turn.key()));
        return next;
    }

    /** Takes what became of one of the next keys, and when its refusal may end. */
    void record(QueueResult result, ToLongFunction<QueueResult> opening) {
        String key = result.queue().key();
        Candidate from = result.queue().jobs().get(0);
        unanswered.remove(key);
        if (result.refusedForItsKey()) {
            line.remove(key);
            full.add(key, opening.applyAsLong(result));
        } else if (result.emptied() || (result.served() && line.size() >= MOST)) {
            forget(key);
        } else {
            if (result.served()) {
                line.remove(key);
            }
            join(key, from);
        }
    }

    /** Ends a claim. The keys that it gave no result for have no due job. Takes its length if most keys were full, else 0. */
    void afterClaim(long wastedNanos) {
        unanswered.forEach(this::forget);
        unanswered.clear();
        mostlyFull = wastedNanos > 0;
        finder.afterClaim(foundNew, wastedNanos);
    }

    long nextOpening() {
        return full.nextOpening();
    }

    NextLook nextLook(long now) {
        return line.isEmpty() ? finder.nextLook(now).and(new NextLook(nextOpening(), true)) : new NextLook(now, false);
    }

    /** A key that is in line keeps its turn. */
    private void join(String key, Candidate from) {
        line.compute(key, (same, known) -> new KeyTurn(key, known == null ? turns.getAsLong() : known.turn(), from));
    }

    private void forget(String key) {
        line.remove(key);
        // It may have a job for later, which only a search finds.
        finder.onChange();
    }
}
