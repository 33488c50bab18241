package io.queuety.internal.store;

import io.queuety.internal.limit.Gauge;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.function.Function;

/** Takes pending jobs for a lease. */
public interface Claims {

    /** Who claims and when, and the lanes whose jobs may have to wait for a thread. */
    record Claimant(long lease, long now, Set<Long> prefetchedLanes) {}

    /** Claims up to so many due jobs of each lane, past those that others are claiming. It takes no limit's lock. */
    List<Claim> claimNext(Map<Long, Integer> jobsByLane, Claimant claimant);

    /**
     * Runs one short transaction that holds the locks of these names; without {@code wait}, of those that are free.
     * What {@code work} reads from the store on this thread is part of it.
     */
    <T> T underLock(SortedSet<String> names, boolean wait, Function<Locked, T> work);

    /** Fails a pending job that can never start. */
    void reject(long id, String error);

    /** Moves a pending job's due time. */
    void postpone(long id, long runAt);

    /** What only the holder of the limits' locks may do. */
    interface Locked {

        /** Returns the turn of each name whose lock is held. */
        Map<String, Long> turns();

        /** Returns a stamp from after the locks were taken. */
        Stamp stamp();

        /** Claims those of these jobs that are still pending. */
        List<Claim> claim(List<Long> ids, Claimant claimant);

        Claim permit(String name, String key, long cost, Claimant claimant);

        void saveTurns(Map<String, Long> turns);

        void savePaces(Collection<Gauge> gauges);

        /** Makes retention keep this much of the handler's log. */
        void keepLog(String handler, long window);
    }
}
