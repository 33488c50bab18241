package io.queuety.internal.claim;

import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.PendingJobs;
import io.queuety.internal.store.PendingJobs.KeyHead;
import io.queuety.internal.store.PendingJobs.LaneHead;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/**
 * Searches one lane for the keys that have a due job. It hops from key to key, so that no backlog hides one. Where
 * there are many keys, a pass over all of them takes many steps, and the keys of the newest jobs are found meanwhile.
 */
final class KeyFinder {

    private static final int PAGES_A_STEP = 10;
    private static final int NEWEST = 32;

    private final Throttle steps;
    private final Throttle newest;
    private final ClaimSettings settings;
    private String cursor = "";
    private boolean manyKeys;
    /** Whether a job may have come since the current or last pass began. */
    private boolean changed = true;
    /** Whether the current pass began after such a change. */
    private boolean owed;

    private long passBegan;
    private long passEnded;
    private long nextDue = Micros.NEVER;
    private long stepNanos;

    KeyFinder(Throttle steps, Throttle newest, ClaimSettings settings) {
        this.steps = steps;
        this.newest = newest;
        this.settings = settings;
    }

    void onChange() {
        changed = true;
    }

    /** Takes the next step of a pass, if one is due. Returns about so many keys, each with its first job. */
    List<KeyHead> step(PendingJobs pending, Lane lane, long now, int wanted) {
        stepNanos = 0;
        if (steps.remaining(needed(now)) > 0 || (manyKeys && nextLook(now).at() > now)) {
            return List.of();
        }
        long began = System.nanoTime();
        if (cursor.isEmpty()) {
            owed = needed(now);
            changed = false;
            passBegan = now;
            nextDue = Micros.NEVER;
        }
        List<KeyHead> found = new ArrayList<>();
        int pages = 0;
        do {
            readPage(pending, lane, now, wanted, found);
        } while (!cursor.isEmpty() && found.size() < wanted / 2 && ++pages < PAGES_A_STEP);
        found.sort(Comparator.comparing(KeyHead::first, Candidate.DUE_ORDER));
        stepNanos = System.nanoTime() - began;
        return found;
    }

    /** Returns the keys of the newest due jobs, unless the last step has seen every key. */
    List<String> newestKeys(PendingJobs pending, LaneHead lane, long now) {
        if ((stepNanos > 0 && !manyKeys) || newest.remaining(true) > 0) {
            return List.of();
        }
        long began = System.nanoTime();
        List<String> keys = pending.newestKeys(lane, now, NEWEST);
        newest.spent(System.nanoTime() - began);
        return keys;
    }

    /**
     * Throttles a pass that finds nothing to start.
     *
     * @param foundNew whether the last step found keys that were not known
     * @param wastedNanos how long it took to learn that most keys have no room
     */
    void afterClaim(boolean foundNew, long wastedNanos) {
        if (stepNanos > 0) {
            steps.spent(!manyKeys ? stepNanos : foundNew && wastedNanos == 0 ? 0 : stepNanos + wastedNanos);
        }
    }

    NextLook nextLook(long now) {
        boolean needed = needed(now);
        long wanted = needed || !cursor.isEmpty() ? now : Math.min(nextDue, passEnded + settings.sleepMicros());
        return new NextLook(Math.max(wanted, now + steps.remaining(needed)), !needed);
    }

    private boolean needed(long now) {
        return changed || owed || nextDue <= now;
    }

    private void readPage(PendingJobs pending, Lane lane, long now, int size, List<KeyHead> found) {
        List<KeyHead> heads = pending.keys(lane.id(), cursor, size);
        for (KeyHead head : heads) {
            // Keys that came later wait for the next pass, or a stream of new ones would keep this one from ending.
            if (head.first().runAt() <= passBegan) {
                found.add(head);
            } else {
                nextDue = Math.min(nextDue, head.first().runAt());
            }
        }
        boolean last = heads.size() < size;
        manyKeys = !last || !cursor.isEmpty();
        cursor = last ? "" : heads.get(size - 1).key();
        if (last) {
            owed = false;
            passEnded = now;
        }
    }
}
