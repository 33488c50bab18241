package io.queuety.internal.store;

import java.util.List;
import java.util.function.Function;

/** Changes claimed jobs. Each write is guarded by the claim's token, and may be repeated. */
public interface Endings {

    /** That a run was under way at a {@link System#nanoTime()}, and its cost as now known. */
    record Progress(Claim claim, long underWay, long cost) {}

    /** Ends claims and writes their log rows, in one transaction. */
    void end(List<Ending> endings);

    /** Ends a claim in the caller's transaction. Returns false if the claim was lost. */
    boolean endJoining(Ending ending);

    /** Records runs as started. The first instant recorded for a run stays. */
    void report(List<Progress> progress);

    /** Sets whether a lapsed lease uses an attempt of this claim. Returns false if the claim was lost. */
    boolean stakeAttempt(Claim claim, boolean staked);

    /** Returns the claims of a lease. */
    List<Claim> claimsOf(long lease);

    /** Ends some of the claims whose lease is gone, and returns their number. */
    int endOrphans(Function<Claim, Ending> verdict);
}
