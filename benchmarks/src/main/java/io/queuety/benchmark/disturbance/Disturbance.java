package io.queuety.benchmark.disturbance;

import java.util.List;
import java.util.function.IntUnaryOperator;

/** Something that goes on beside a worker's jobs, and must not slow them. */
public interface Disturbance {

    /** A disturbance that has begun. */
    interface Ongoing {
        /** Ends it, and throws if it did not last as it was set up, since the figures would then be flattering. */
        void end();
    }

    /** Returns a name that is fit for a file. */
    String name();

    /** Returns the jobs that might pay for it. */
    List<TimedJobs> timedJobs();

    /** Begins it, with its numbers of jobs passed through {@code scaled}. */
    Ongoing begin(RunningWorker worker, IntUnaryOperator scaled);

    /** Returns whether it begins quickly enough to begin anew in each round. */
    default boolean beginsQuickly() {
        return true;
    }
}
