package io.queuety.internal.store;

import java.util.List;

/** Deletes what is no longer needed, a little at a time. */
public interface Housekeeping {

    /** Deletes some of the jobs that completed or were cancelled before an instant, and returns their number. */
    int deleteJobs(long finishedBefore);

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
