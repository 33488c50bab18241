package io.queuety.internal.claim;

import static java.util.Objects.requireNonNull;

import io.queuety.internal.limit.Lane;
import io.queuety.internal.store.PendingJobs.LaneHead;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What one worker remembers of each lane between rounds. None of it is needed for a limit to hold. */
final class LaneStates {

    private record State(
            Lane lane,
            LaneTimer timer,
            RoomOffer offer,
            @Nullable KeyRotation keys) {}

    private final Throttles throttles;
    private final ClaimSettings settings;
    private final Map<Long, State> lanes = new HashMap<>();
    /** For each handler, the turn of its jobs that are not split by key. They take turns with its keys. */
    private final Map<String, Long> keylessTurns = new HashMap<>();

    private long lastTurn;

    LaneStates(Throttles throttles, ClaimSettings settings) {
        this.throttles = throttles;
        this.settings = settings;
    }

    LaneTimer timer(Lane lane) {
        return state(lane).timer();
    }

    RoomOffer offer(Lane lane) {
        return state(lane).offer();
    }

    /** Takes a lane whose jobs have keys. */
    KeyRotation keys(Lane lane) {
        return requireNonNull(state(lane).keys());
    }

    long keylessTurn(String handler) {
        return keylessTurns.computeIfAbsent(handler, first -> ++lastTurn);
    }

    void endKeylessTurn(String handler) {
        keylessTurns.put(handler, ++lastTurn);
    }

    List<Lane> lanes() {
        return lanes.values().stream().map(State::lane).toList();
    }

    void keepOnly(List<LaneHead> present) {
        if (!lanes.isEmpty()) {
            lanes.keySet()
                    .retainAll(present.stream().map(head -> head.lane().id()).collect(Collectors.toSet()));
        }
    }

    private State state(Lane lane) {
        return lanes.computeIfAbsent(
                lane.id(),
                id -> new State(
                        lane,
                        new LaneTimer(),
                        new RoomOffer(),
                        lane.keyed()
                                ? new KeyRotation(
                                        new KeyFinder(throttles.create(), throttles.create(), settings),
                                        () -> ++lastTurn)
                                : null));
    }
}
