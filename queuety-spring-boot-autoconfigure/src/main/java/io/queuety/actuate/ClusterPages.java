package io.queuety.actuate;

import io.queuety.Limit;
import io.queuety.actuate.Snapshot.HandlerState;
import io.queuety.actuate.Snapshot.LimitState;
import io.queuety.actuate.Views.HandlerRow;
import io.queuety.actuate.Views.LimitDetail;
import io.queuety.actuate.Views.LimitRow;
import io.queuety.actuate.Views.Overview;
import io.queuety.actuate.Views.QueueRow;
import io.queuety.actuate.Views.Status;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Reports;
import io.queuety.internal.store.Reports.Backlog;
import io.queuety.internal.store.Reports.RecentRuns;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Answers for the whole cluster, and for one handler or limit in it. */
final class ClusterPages {

    private static final long MINUTE_MICROS = 60_000_000;
    private static final long DEFAULT_KEYS = 10;
    private static final long MOST_KEYS = 100;

    private final Snapshots snapshots;
    private final Reports reports;
    private final LimitUse use;
    private @Nullable Rows rows;

    ClusterPages(Snapshots snapshots, Reports reports, LimitUse use) {
        this.snapshots = snapshots;
        this.reports = reports;
        this.use = use;
    }

    Overview overview() {
        Snapshot snapshot = snapshots.current();
        Rows rows = rows(snapshot);
        return new Overview(
                snapshot.now(),
                snapshot.handlers().values().stream().map(rows::handler).toList(),
                snapshot.limits().values().stream()
                        .filter(LimitState::restricts)
                        .map(rows::limit)
                        .toList(),
                snapshot.queues().entrySet().stream().map(ClusterPages::queue).toList(),
                snapshot.workers());
    }

    LimitDetail limit(Request request) {
        request.allowing(List.of("name", "span", "keys"));
        String name = request.text("name").orElseThrow(() -> Request.missing("name"));
        Optional<Duration> span = request.duration("span");
        int mostKeys = request.number("keys", 1, MOST_KEYS).orElse(DEFAULT_KEYS).intValue();
        Snapshot snapshot = snapshots.knowing(name);
        Rows rows = rows(snapshot);
        LimitState limit = snapshot.limit(name);
        LimitRow row = rows.limit(limit);
        LimitUse.Detail detail = use.of(limit, snapshot.now(), span, mostKeys);
        return new LimitDetail(
                snapshot.now(),
                name,
                row.status(),
                snapshot.handlersOf(limit).stream().map(rows::handler).toList(),
                row.due(),
                row.dueCost(),
                row.drainSeconds(),
                detail.history(),
                detail.keys());
    }

    /** The dashboard asks for the overview and for each limit, and one sum of the recent runs serves them all. */
    private synchronized Rows rows(Snapshot snapshot) {
        if (rows == null || !rows.snapshot().now().equals(snapshot.now())) {
            rows = new Rows(
                    snapshot,
                    reports.recentRuns(snapshot.handlers().keySet(), Micros.of(snapshot.now()), MINUTE_MICROS));
        }
        return rows;
    }

    private static QueueRow queue(Map.Entry<String, Backlog> queue) {
        Backlog jobs = queue.getValue();
        return new QueueRow(queue.getKey(), jobs.pending(), jobs.due(), jobs.processing(), jobs.failed());
    }

    private record Rows(Snapshot snapshot, Map<String, RecentRuns> recent) {

        HandlerRow handler(HandlerState handler) {
            List<LimitState> limits = snapshot.limitsOf(handler.name());
            Backlog jobs = handler.jobs();
            return new HandlerRow(
                    handler.name(),
                    limits.stream()
                            .filter(LimitState::restricts)
                            .map(limit -> limit.status().name())
                            .toList(),
                    limits.stream().anyMatch(limit -> limit.status().paused()),
                    handler.workers(),
                    jobs.pending(),
                    jobs.due(),
                    jobs.processing(),
                    jobs.failed(),
                    handler.oldestDueSeconds(),
                    recent.getOrDefault(handler.name(), RecentRuns.NONE).count(),
                    new Drain(snapshot, recent).of(handler));
        }

        LimitRow limit(LimitState limit) {
            boolean weighted = limit.status().limit().filter(Limit::weighted).isPresent();
            return new LimitRow(
                    limit.status().name(),
                    Status.of(limit.status(), limit.provider(), limit.perKey(), limit.nextStart()),
                    limit.allHandlers(),
                    limit.backlog().due(),
                    weighted ? limit.backlog().dueAmount() : Optional.empty(),
                    new Drain(snapshot, recent).of(limit));
        }
    }
}
