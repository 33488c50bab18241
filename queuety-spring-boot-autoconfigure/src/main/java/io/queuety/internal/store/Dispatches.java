package io.queuety.internal.store;

import java.util.List;

/** Stores new jobs. */
public interface Dispatches {

    /** A job's id, and whether it is new or the one that a duplicate found. */
    record Stored(long id, boolean created) {}

    /** Stores all jobs or none, in the caller's transaction if it has one. Answers in the jobs' order. */
    List<Stored> store(List<NewJob> jobs);

    /** Returns whether a dispatch now would join a transaction of the caller's. */
    boolean joinsTransaction();

    /** Runs an action once the jobs that this thread has just stored have committed. */
    void afterCommit(Runnable action);
}
