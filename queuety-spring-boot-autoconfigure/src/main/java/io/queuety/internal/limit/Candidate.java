package io.queuety.internal.limit;

import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A pending job, as far as a claim needs to know it.
 *
 * @param unique whether it has a unique id that a dispatch may be holding
 * @param share the weight of its key's turns
 * @param followers null unless it is the first job of a bulk run
 */
public record Candidate(
        long id,
        long runAt,
        Cost cost,
        boolean unique,
        Expiry expiry,
        int share,
        @Nullable Followers followers) {

    public static final Comparator<Candidate> DUE_ORDER =
            Comparator.comparingLong(Candidate::runAt).thenComparingLong(Candidate::id);

    public Candidate(long id, long runAt, Cost cost, boolean unique) {
        this(id, runAt, cost, unique, Expiry.NONE, 1);
    }

    public Candidate(long id, long runAt, Cost cost, boolean unique, Expiry expiry, int share) {
        this(id, runAt, cost, unique, expiry, share, null);
    }

    public Candidate leading(Followers others) {
        return new Candidate(id, runAt, cost, unique, expiry, share, others);
    }

    /** Returns its id and those of its followers. */
    public List<Long> ids() {
        return followers == null
                ? List.of(id)
                : Stream.concat(Stream.of(this), followers.jobs().stream())
                        .map(Candidate::id)
                        .toList();
    }

    /** Returns a place to read from, before all jobs that are due at or after an instant. */
    public static Candidate before(long runAt) {
        return new Candidate(0, runAt, Cost.ONE, false);
    }
}
