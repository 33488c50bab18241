package io.queuety.internal.claim;

import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.store.Stamp;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The lanes of handlers that have very many, as when each job carries another limit. A round sees only those that have
 * lately given jobs, and the next few of the rest. These pass through it by turns, the ones that are new first.
 */
final class CrowdedLanes {

    /** A handler with no more lanes than this has all of them looked at in every round. */
    static final int FEW = 64;

    private static final int AT_A_TIME = 100;

    private static final Comparator<LaneHead> ORDER = Comparator.comparing(
                    (LaneHead head) -> head.lane().limit() != null)
            .thenComparing(head -> head.lane().priority(), Comparator.reverseOrder())
            .thenComparing(LaneHead::first, Candidate.DUE_ORDER);

    private final LaneStates states;
    private final Throttle throttle;
    private final ClaimSettings settings;
    private final Map<Long, LaneHead> inView = new HashMap<>();
    /** Those in view that have given jobs, the latest last. */
    private final Set<Long> fruitful = new LinkedHashSet<>();

    private Deque<LaneHead> waiting = new ArrayDeque<>();
    private Set<Long> lastDue = new HashSet<>();
    private boolean any;
    private long revision;
    /** Whether a lane that has had its turn may have got room since. */
    private boolean changed;
    /** Whether any lane in view or waiting has not had a turn since the last change. */
    private boolean owed;

    private long nextPass;
    private long nextDue = Micros.NEVER;
    private long admittedAt;
    private Set<Long> admitted = Set.of();

    CrowdedLanes(LaneStates states, Throttle throttle, ClaimSettings settings) {
        this.states = states;
        this.throttle = throttle;
        this.settings = settings;
    }

    void beforePoll(boolean changed) {
        this.changed |= changed;
        admitted = Set.of();
    }

    /** Takes all such lanes and the ids of the others, and returns the lanes for this round. */
    List<LaneHead> onFullPoll(List<LaneHead> lanes, Set<Long> others, Stamp stamp) {
        if (lanes.isEmpty() && !any) {
            return List.of();
        }
        any = !lanes.isEmpty();
        changed |= stamp.revision() != revision;
        revision = stamp.revision();
        inView.keySet().removeIf(id -> !any || others.contains(id));
        fruitful.retainAll(inView.keySet());

        Map<Long, LaneHead> due = new HashMap<>();
        List<LaneHead> seen = new ArrayList<>();
        nextDue = Micros.NEVER;
        for (LaneHead head : lanes) {
            if (inView.replace(head.lane().id(), head) != null) {
                seen.add(head);
            } else if (head.first().runAt() <= stamp.now()) {
                due.put(head.lane().id(), head);
            } else {
                nextDue = Math.min(nextDue, head.first().runAt());
            }
        }
        lineUp(due, stamp.now());
        seen.addAll(admit());
        return seen;
    }

    /** Returns the lanes for a round that has no full poll. */
    Collection<LaneHead> inView() {
        admit();
        return inView.values();
    }

    void onPartialPoll(List<LaneHead> lanes) {
        lanes.forEach(head -> inView.replace(head.lane().id(), head));
    }

    /** Lets go of the lanes that have had their turn, and returns when the next ones may come. */
    NextLook afterRound(DueLanes due, List<Claim> claims, long now) {
        if (!any) {
            return NextLook.NEVER;
        }
        for (Claim claim : claims) {
            if (inView.containsKey(claim.lane())) {
                fruitful.remove(claim.lane());
                fruitful.add(claim.lane());
            }
        }
        Map<Long, LaneTimer> timers = due.own().collect(Collectors.toMap(Lane::id, states::timer));
        if (!admitted.isEmpty()) {
            throttle.spent(admitted.stream().anyMatch(fruitful::contains) ? 0 : System.nanoTime() - admittedAt);
        }
        while (fruitful.size() > AT_A_TIME) {
            long oldest = fruitful.iterator().next();
            fruitful.remove(oldest);
            lastDue.remove(oldest);
            inView.remove(oldest);
            changed = true;
        }
        inView.keySet().removeIf(id -> !fruitful.contains(id) && hasHadItsTurn(id, timers.get(id)));

        owed &= !waiting.isEmpty();
        boolean needed = owed || changed;
        long at = waiting.isEmpty() && !changed ? nextPass : now + throttle.remaining(needed);
        // While the view is full, its lanes' own timers bring the next round.
        return new NextLook(hasSpace() ? Math.min(at, nextDue) : Micros.NEVER, !needed);
    }

    private boolean hasHadItsTurn(long id, @Nullable LaneTimer timer) {
        if (timer != null && timer.unsettled()) {
            return false;
        }
        lastDue.add(id);
        nextPass = timer == null ? nextPass : Math.min(nextPass, timer.until());
        return true;
    }

    /** Puts the new lanes first, and after them those that this pass has not reached, or all for a new pass. */
    private void lineUp(Map<Long, LaneHead> due, long now) {
        Deque<LaneHead> line = due.values().stream()
                .filter(head -> !lastDue.contains(head.lane().id()))
                .sorted(ORDER)
                .collect(Collectors.toCollection(ArrayDeque::new));
        owed |= !line.isEmpty();
        if (waiting.isEmpty() && (changed || now >= nextPass)) {
            due.values().stream()
                    .filter(head -> lastDue.contains(head.lane().id()))
                    .sorted(ORDER)
                    .forEach(line::add);
            owed |= changed;
            changed = false;
            nextPass = now + settings.sleepMicros();
        } else {
            waiting.stream()
                    .flatMap(head -> Stream.ofNullable(due.get(head.lane().id())))
                    .forEach(line::add);
        }
        waiting = line;
        lastDue = new HashSet<>(due.keySet());
    }

    private List<LaneHead> admit() {
        List<LaneHead> next = new ArrayList<>();
        if (hasSpace() && throttle.remaining(owed || changed) == 0) {
            while (next.size() < AT_A_TIME && !waiting.isEmpty()) {
                LaneHead head = waiting.remove();
                if (inView.putIfAbsent(head.lane().id(), head) == null) {
                    next.add(head);
                }
            }
        }
        admitted = next.stream().map(head -> head.lane().id()).collect(Collectors.toSet());
        admittedAt = System.nanoTime();
        return next;
    }

    private boolean hasSpace() {
        return inView.size() - fruitful.size() < AT_A_TIME / 2;
    }
}
