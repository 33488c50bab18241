package io.queuety.internal.limit;

import java.util.Comparator;

/** A pending job, as far as admission needs to know it. */
public record Candidate(long id, long runAt, long cost) {

    public static final Comparator<Candidate> DUE_ORDER =
            Comparator.comparingLong(Candidate::runAt).thenComparingLong(Candidate::id);
}
