package io.queuety.internal.store;

import java.util.List;

/** Stores signals. One in a caller's transaction is delivered after its commit, so that transaction locks no job. */
public interface Signals {

    /** What {@link PendingJobs.Poll#oldestSignal} is while a signal has yet to be delivered. */
    long UNDELIVERED = 0;

    /** What is left of a delivery. */
    enum Progress {
        DONE,
        /** More jobs may wait for the signal. */
        MORE,
        /** Another transaction holds what is left. */
        LOCKED
    }

    /**
     * What came of one step of a delivery.
     *
     * @param jobs how many it has woken
     * @param notified whether its commit has already woken the workers of other processes
     */
    record Delivered(int jobs, Progress progress, boolean notified) {}

    /** Whether a signal is the first of its name, and how far its delivery has got with it. */
    record Sent(boolean first, Delivered delivered) {}

    /** Stores a signal, in the caller's transaction if it has one. */
    Sent send(String name, String value);

    /** Gives a signal to a page of the jobs that await it, and makes them due. After the last, it counts as delivered. */
    Delivered deliver(String name);

    /** Returns some of the signals that have yet to be delivered. */
    List<String> undelivered();

    /** Deletes some signals that were delivered by an instant, and returns their number. */
    int deleteOld(long until);
}
