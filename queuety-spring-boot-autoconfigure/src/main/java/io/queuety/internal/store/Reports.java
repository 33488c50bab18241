package io.queuety.internal.store;

import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Sums over many jobs and runs, for people to look at. Each is one statement and takes no lock. Instants and lengths of
 * time are in microseconds.
 */
public interface Reports {

    /** Returns the unfinished jobs of each handler and stored queue. */
    Map<Source, Backlog> backlogs(long now);

    /** Returns the runs that ended in the span before now, for those of the handlers that have any. */
    Map<String, RecentRuns> recentRuns(Collection<String> handlers, long now, long span);

    /** Returns what was in use at each of the instants {@code first + i * step}, by one key or by all. */
    List<Long> useOverTime(Counting counting, @Nullable String key, long first, long step, int instants);

    /** Returns the keys that use the most now, and among equals those with the most pending jobs. */
    List<KeyUse> busiestKeys(Counting counting, long now, int most);

    /** A handler and a queue, which is empty for jobs that go to their handler's. */
    record Source(String handler, String queue) {}

    /** Unfinished jobs. The due ones are among the pending, and the oldest of them has been due for {@code waited}. */
    record Backlog(long pending, long due, double dueCost, long waited, long processing, long failed) {

        public static final Backlog NONE = new Backlog(0, 0, 0, 0, 0, 0);

        public Backlog plus(Backlog other) {
            return new Backlog(
                    pending + other.pending,
                    due + other.due,
                    dueCost + other.dueCost,
                    Math.max(waited, other.waited),
                    processing + other.processing,
                    failed + other.failed);
        }
    }

    /** A number of runs, their pace since the first of them started, and their mean length. */
    record RecentRuns(long count, double perSecond, double meanSeconds) {

        public static final RecentRuns NONE = new RecentRuns(0, 0, 0);
    }

    /** Whose runs a limit counts, and how. A concurrency counts like a window of 0. */
    record Counting(
            Collection<String> names, long window, boolean fromStart, boolean countFailures, boolean weighted) {}

    /** A key, which is empty for the jobs without one. */
    record KeyUse(String key, long used, long pending) {}
}
