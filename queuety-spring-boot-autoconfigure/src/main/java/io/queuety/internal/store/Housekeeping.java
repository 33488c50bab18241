package io.queuety.internal.store;

import io.queuety.internal.limit.Range;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Deletes what is no longer needed, a little at a time. */
public interface Housekeeping {

    /** Returns the end of a first part of a range in which some thousands of jobs completed or were cancelled, or else its own. */
    long sliceEnd(Range finished);

    /** Deletes some jobs that completed or were cancelled in a range of time, of these handlers or with null of all. Returns their number. */
    int deleteJobs(Range finished, @Nullable Collection<String> handlers);

    /** Deletes a handler's log rows up to and including an instant, and returns their number. */
    int deleteLog(String handler, long finishedUntil);

    /** Returns the names that have a key with neither a plan nor a pause. */
    List<String> namesWithIdleKeys(long now);

    /** Deletes those keys of a name, unless they were paced after an instant. */
    void deleteIdleKeys(String name, long now, long pacedBefore);

    /** Deletes everything but declarations and leases. */
    void clear();

    /** Sets how far this process's view of the database's clock is ahead. */
    void shiftClock(long ahead);
}
