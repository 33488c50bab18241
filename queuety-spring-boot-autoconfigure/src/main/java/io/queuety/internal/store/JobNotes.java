package io.queuety.internal.store;

import io.queuety.JobProgress;
import java.util.List;
import java.util.Optional;

/** Stores what a job says of its work: its steps' values and its progress. It also reads its attributes and its result. */
public interface JobNotes {

    /** A step's name, and its value as JSON. */
    record Step(String name, String value) {}

    Optional<String> step(long job, String name);

    /** Commits a step's value by itself. The first that is stored under a name stays. */
    void saveStep(long job, Step step);

    /** Returns a job's steps in the order in which they returned, each value cut to so many characters. */
    List<Step> steps(long job, int longest);

    void saveProgress(long job, JobProgress progress);

    /** Joins the caller's transaction, as does the next. */
    Optional<JobProgress> progress(long job);

    /** Returns the attributes that a job was dispatched with, as JSON. */
    Optional<String> attributes(long job);

    /** Returns a completed job's result as JSON. */
    Optional<String> result(long job);
}
