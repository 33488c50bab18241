package io.queuety.internal.store;

import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.Range;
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
     * Running claims that are alike.
     *
     * @param startedAt {@link Micros#NEVER} until their start has been recorded
     * @param claimedAt the oldest of them
     */
    record Running(String handler, String key, long startedAt, long claimedAt, Total total) {}

    /** The running claims, and each span's total. */
    record Reading(List<Running> running, List<Total> totals) {}

    /** The rows of one instant. */
    record Moment(long at, Total total) {}

    /** Reads both from one snapshot, or a job that is ending could be missed by both. */
    Reading read(Collection<String> handlers, List<Span> spans);

    /** Returns about how many spans one reading should have at most. */
    int widestReading();

    /** Returns the first moments of each span, oldest first. */
    List<List<Moment>> moments(List<Span> spans, int most);
}
