package io.queuety.internal.limit;

import java.util.Comparator;

/**
 * A pending job, as far as a claim needs to know it.
 *
 * @param unique whether it has a unique id that a dispatch may be holding
 */
public record Candidate(long id, long runAt, Cost cost, boolean unique) {

    public static final Comparator<Candidate> DUE_ORDER =
            Comparator.comparingLong(Candidate::runAt).thenComparingLong(Candidate::id);
}
