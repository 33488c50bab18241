package io.queuety.internal.store;

import io.queuety.internal.limit.Range;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Deletes what is no longer needed, a little at a time. */
public interface Housekeeping {

    /** Returns the end of a first part of a range in which some thousands of jobs were cancelled, or else its own. */
    long cancelledSliceEnd(Range finished);

    /** Deletes some jobs that were cancelled in a range of time, of these handlers or with null of all. Returns their number. */
    int deleteCancelled(Range finished, @Nullable Collection<String> handlers);

    /** Returns those of these names that have a log row up to their instant. */
    Set<String> namesWithOldLog(Map<String, Long> finishedUntil);

    /** Returns the end of a first part of a range in which a name has some thousands of log rows, or else its own. */
    long logSliceEnd(String name, Range finished);

    /** Deletes some of a handler's jobs that completed in a range of time, and returns their number. */
    int deleteCompleted(String handler, Range finished);

    /** Deletes a name's log rows in a range of time, but none that says how a stored job completed. Returns their number. */
    int deleteLog(String name, Range finished);

    /** Returns the names that have a key with neither a plan nor a pause. */
    List<String> namesWithIdleKeys(long now);

    /** Deletes those keys of a name, unless they were paced or have learned something within its window. */
    void deleteIdleKeys(String name, long now, long windowStart);

    /** Deletes everything but declarations and leases. */
    void clear();

    /** Sets how far this process's view of the database's clock is ahead. */
    void shiftClock(long ahead);
}
