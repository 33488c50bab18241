package io.queuety.internal.jobs;

import io.queuety.Explanation;
import io.queuety.Explanation.Reason;
import io.queuety.Job;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Obstacle;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.QuotaUsage;
import io.queuety.internal.limit.Total;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.store.Store;
import io.queuety.internal.usage.ClusterView;
import io.queuety.internal.usage.LimitInspector;
import java.util.List;
import java.util.Optional;

/** Says why a job is not running. */
public final class Explainer {

    private final Store store;
    private final LimitInspector inspector;

    public Explainer(Store store, LimitInspector inspector) {
        this.store = store;
        this.inspector = inspector;
    }

    Explanation explain(Job job) {
        return switch (job.status()) {
            case PENDING -> pending(job);
            case PROCESSING -> timeless(Reason.RUNNING, "It is running, in attempt " + job.attempts() + ".", 0);
            case COMPLETED -> timeless(Reason.FINISHED, "It has completed.", 0);
            case FAILED -> timeless(Reason.FINISHED, "It has failed, and runs again only if it is retried.", 0);
            case CANCELLED -> timeless(Reason.FINISHED, "It was cancelled.", 0);
        };
    }

    private Explanation pending(Job job) {
        ClusterView view = inspector.view();
        long now = view.now();
        boolean privileged = Lane.privileged(job.priority());
        LimitInspector.Prospect prospect = inspector.prospect(
                view,
                new Demand(
                        job.handler(),
                        job.key().orElse(""),
                        store.jobs().carriedLimit(job.id()).orElse(null)),
                job.cost(),
                privileged);
        Total ahead = ahead(
                job,
                view,
                prospect.room().quotas().stream()
                        .anyMatch(usage -> usage.quota().key() != null));
        Obstacle obstacle = prospect.obstacle().orElse(null);
        long due = Micros.of(job.runAt());
        boolean waitsForTime =
                due > now && (obstacle == null || obstacle.reason() == Reason.CONCURRENCY || obstacle.until() <= due);
        if (!waitsForTime
                && inspector.liveWorkers(view).stream()
                        .noneMatch(worker -> worker.holder().serves(job.handler(), job.queue()))
                && (obstacle == null || obstacle.reason() != Reason.PAUSED)) {
            return timeless(
                    Reason.NO_WORKER,
                    "No live worker has the handler '" + job.handler() + "' and serves the queue '" + job.queue()
                            + "'.",
                    ahead.runs());
        }
        if (waitsForTime || obstacle == null) {
            long earliest = Math.max(now, due);
            Reason reason =
                    !waitsForTime ? Reason.READY : job.error().isPresent() ? Reason.BACKING_OFF : Reason.NOT_DUE;
            return new Explanation(
                    reason,
                    sentence(reason, ""),
                    Optional.empty(),
                    Optional.empty(),
                    Micros.known(earliest),
                    ahead.runs(),
                    Micros.known(estimate(job, prospect, ahead, now, earliest)));
        }
        return new Explanation(
                obstacle.reason(),
                sentence(
                        obstacle.reason(),
                        "'" + obstacle.name() + "'"
                                + (obstacle.keyed() && job.key().isPresent() ? " for its key" : "")),
                Optional.of(obstacle.name()),
                job.key().filter(key -> obstacle.keyed()),
                Micros.known(obstacle.until()),
                ahead.runs(),
                Micros.known(
                        obstacle.until() == Micros.NEVER
                                ? Micros.NEVER
                                : estimate(job, prospect, ahead, now, obstacle.until())));
    }

    private Total ahead(Job job, ClusterView view, boolean perKey) {
        List<Long> lanes = view.lanes().stream()
                .map(LaneHead::lane)
                .filter(lane ->
                        lane.handler().equals(job.handler()) && lane.priority().compareTo(job.priority()) >= 0)
                .map(Lane::id)
                .toList();
        return store.pending().ahead(job, lanes, perKey ? job.key().orElse("") : null, view.now());
    }

    /** Supposes that the jobs ahead pass each limit at its full rate, and that no others arrive. */
    private static long estimate(Job job, LimitInspector.Prospect prospect, Total ahead, long now, long earliest) {
        long start = earliest;
        for (QuotaUsage usage : prospect.room().quotas()) {
            Quota quota = usage.quota();
            double allowed = (double) quota.allowed(Lane.privileged(job.priority()));
            double before = (double) ahead.amount(quota);
            double windows = quota.paced()
                    ? before / allowed
                    : Math.floor((usage.used() + before + quota.amount(job.cost()) - 1) / allowed);
            // The wait for a full window is known exactly, and is not to be counted twice.
            boolean full = !quota.paced() && usage.excess(job.cost(), Lane.privileged(job.priority())) > 0;
            double wait = Math.min(
                    Math.max(0, full ? windows - 1 : windows) * quota.window(), (double) Micros.of(Bounds.DELAY));
            start = Math.max(start, (full ? earliest : now) + (long) wait);
        }
        return start;
    }

    private static String sentence(Reason reason, String name) {
        return switch (reason) {
            case NOT_DUE -> "It is not due yet.";
            case BACKING_OFF -> "It is backing off after its last run.";
            case LIMITED -> "The limit " + name + " is full.";
            case PACED -> "The limit " + name + " is paced, and its next start has not come.";
            case CONCURRENCY -> "As many jobs are running as the concurrency of " + name + " allows.";
            case PAUSED -> "The pause of " + name + " holds it.";
            default -> "It waits only for the jobs ahead of it and a free thread.";
        };
    }

    private static Explanation timeless(Reason reason, String message, long ahead) {
        return new Explanation(
                reason, message, Optional.empty(), Optional.empty(), Optional.empty(), ahead, Optional.empty());
    }
}
