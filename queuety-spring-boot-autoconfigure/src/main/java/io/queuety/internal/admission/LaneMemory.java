package io.queuety.internal.admission;

import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Line;
import io.queuety.internal.limit.Plan;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.Turn;
import io.queuety.internal.store.Backlog;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;

/** What one worker remembers of the lanes between rounds. None of it is needed for a limit to hold. */
final class LaneMemory {

    private static final int REMEMBERED_TURNS = 10_000;

    private record State(Lane lane, Rest rest, KeySweep sweep) {}

    private record Key(String handler, String key) {}

    private final Map<Long, State> lanes = new HashMap<>();
    private final Map<Key, Turn> turns = new LinkedHashMap<>(16, 0.75f, true);
    private final Set<Quota> spent = new HashSet<>();
    private long lastTurn;

    Rest rest(Lane lane) {
        return state(lane).rest();
    }

    KeySweep sweep(Lane lane) {
        return state(lane).sweep();
    }

    /** Returns a key's turn. One that is new joins at the back. */
    Turn turn(String handler, String key) {
        if (turns.size() > REMEMBERED_TURNS) {
            turns.remove(turns.keySet().iterator().next());
        }
        return turns.computeIfAbsent(new Key(handler, key), fresh -> new Turn(++lastTurn));
    }

    Plan plan(List<Line> lines, Capacity capacity) {
        Plan plan = Plan.of(lines, capacity.freeThreads(), capacity.most(), lastTurn);
        lastTurn = plan.lastTurn();
        return plan;
    }

    /** Returns the quotas that a worker which runs once has found full, and takes no more from. */
    Set<Quota> spent() {
        return spent;
    }

    void keepOnly(List<Backlog.LaneHead> present) {
        if (!lanes.isEmpty()) {
            lanes.keySet()
                    .retainAll(present.stream().map(head -> head.lane().id()).collect(Collectors.toSet()));
        }
    }

    void forEachRest(BiConsumer<Lane, Rest> action) {
        lanes.values().forEach(state -> action.accept(state.lane(), state.rest()));
    }

    private State state(Lane lane) {
        return lanes.computeIfAbsent(lane.id(), id -> new State(lane, new Rest(), new KeySweep()));
    }
}
