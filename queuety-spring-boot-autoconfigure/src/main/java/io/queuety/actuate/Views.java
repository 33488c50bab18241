package io.queuety.actuate;

import io.queuety.CountFrom;
import io.queuety.Limit;
import io.queuety.LimitStatus;
import io.queuety.actuate.Snapshot.Worker;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/** The JSON of the overview and of a limit. The dashboard and outside programs read these names. */
final class Views {

    private Views() {}

    record Overview(
            Instant now,
            List<HandlerRow> handlers,
            List<LimitRow> limits,
            List<QueueRow> queues,
            List<Worker> workers) {}

    record HandlerRow(
            String name,
            List<String> limits,
            boolean paused,
            int workers,
            long pending,
            long due,
            long processing,
            long failed,
            double oldestDueSeconds,
            long runsLastMinute,
            Optional<Double> drainSeconds) {}

    record LimitRow(String name, Status status, List<String> handlers, long due, Optional<Double> drainSeconds) {}

    record QueueRow(String name, long pending, long due, long processing, long failed) {}

    record LimitDetail(
            Instant now,
            String name,
            Status status,
            List<HandlerRow> handlers,
            long due,
            Optional<Double> drainSeconds,
            Optional<History> history,
            List<KeyRow> keys) {}

    /** A limit's use at evenly spaced instants, in seconds since 1970. */
    record History(List<Double> times, List<Long> used) {}

    /** Neither {@code key} nor {@code keyHidden} is set for the jobs without a key. */
    record KeyRow(Optional<String> key, boolean keyHidden, Status status, long pending) {}

    record Status(
            Optional<Rate> rate,
            Optional<Integer> concurrency,
            boolean perKey,
            boolean registered,
            long used,
            int running,
            boolean paused,
            Optional<Instant> pausedUntil,
            double waitSeconds) {

        static Status of(LimitStatus status, boolean perKey, Duration wait) {
            return new Status(
                    status.limit().map(Rate::of),
                    status.concurrency(),
                    perKey,
                    status.registered(),
                    status.used(),
                    status.running(),
                    status.paused(),
                    status.pausedUntil(),
                    Replies.seconds(wait));
        }
    }

    record Rate(
            long max,
            double windowSeconds,
            boolean countFailures,
            CountFrom countFrom,
            boolean paced,
            boolean weighted,
            long reserve) {

        static Rate of(Limit limit) {
            return new Rate(
                    limit.max(),
                    Replies.seconds(limit.window()),
                    limit.countFailures(),
                    limit.countFrom(),
                    limit.paced(),
                    limit.weighted(),
                    limit.reserve());
        }
    }
}
