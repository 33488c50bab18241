package io.queuety.internal.store;

import io.queuety.internal.limit.ClaimId;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.Range;
import io.queuety.internal.limit.RunningClaims;
import io.queuety.internal.limit.Total;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what limits count. */
public interface Counts {

    /**
     * The counting log rows of one handler in a range of time.
     *
     * @param key the only key that counts, or null for all
     * @param fromStart whether a row's instant is its start instead of its end
     */
    record Span(String handler, @Nullable String key, boolean fromStart, boolean countFailures, Range range) {

        public static Span of(Quota quota, String handler, Range range) {
            return new Span(handler, quota.key(), quota.fromStart(), quota.countsFailures(), range);
        }
    }

    /**
     * Where the running claims of some handlers are.
     *
     * @param olderJobs all of their jobs that were claimed up to {@code claimedAfter} and may still run
     * @param listedUntil claims up to this instant are returned one by one
     * @param keys the only keys whose later claims are wanted, or none for all
     */
    record RunningSearch(
            Collection<String> handlers,
            long claimedAfter,
            Collection<Long> olderJobs,
            long listedUntil,
            Collection<String> keys) {}

    /** The running claims, and each span's total. */
    record Reading(List<RunningClaims> running, List<Total> totals) {}

    /** The rows of one instant. */
    record Moment(long at, Total total) {}

    /** One row of the log. A failed run counts only where failures do. */
    record LogRow(ClaimId claim, long underWayAt, long finishedAt, long cost, boolean failed) {}

    /**
     * Reads both from one snapshot, or a job that is ending could be missed by both.
     *
     * @param mostRows where it may stop counting a span
     */
    Reading read(RunningSearch running, List<Span> spans, long mostRows);

    /** Returns about how many spans one reading should have at most. */
    int widestReading();

    /** Returns the first moments of each span, oldest first. */
    List<List<Moment>> moments(List<Span> spans, int most);

    /** Returns the log rows of all claims of these jobs. */
    List<LogRow> rowsOf(Collection<Long> jobs);
}
