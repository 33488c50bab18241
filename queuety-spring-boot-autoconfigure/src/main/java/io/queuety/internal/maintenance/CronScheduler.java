package io.queuety.internal.maintenance;

import io.queuety.Priority;
import io.queuety.internal.claim.Wakeups;
import io.queuety.internal.handler.Handler;
import io.queuety.internal.handler.Handlers;
import io.queuety.internal.handler.Telemetry;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Limits;
import io.queuety.internal.store.NewJob;
import io.queuety.internal.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.CronExpression;

/** Makes one job for each tick of each cron handler. Whichever worker moves the stored last tick on makes the jobs. */
public final class CronScheduler {

    /** A tick that is at most this late still gets a job of its own. */
    public static final Duration PATIENCE = Duration.ofMinutes(1);

    private static final int MOST_TICKS = 10_000;

    private final Store store;
    private final Handlers handlers;
    private final Wakeups wakeups;
    private final Telemetry telemetry;

    public CronScheduler(Store store, Handlers handlers, Wakeups wakeups, Telemetry telemetry) {
        this.store = store;
        this.handlers = handlers;
        this.wakeups = wakeups;
        this.telemetry = telemetry;
    }

    /** The ticks to make jobs for, the instant up to which all are then dealt with, and the next tick. */
    record Due(List<Instant> ticks, Instant upTo, @Nullable Instant next) {}

    /** How many jobs were made, and the time until the next tick. */
    public record Ticked(int jobs, Optional<Duration> next) {}

    boolean needed() {
        return handlers.byName().values().stream()
                .anyMatch(handler -> handler.settings().cron() != null);
    }

    /** Makes the jobs that are due. */
    public Ticked runOnce(Duration patience) {
        int made = 0;
        Instant now = Micros.instant(store.limits().stamp().now());
        List<Instant> next = new ArrayList<>();
        for (Limits.Row row : store.limits().all()) {
            Handler handler = handlers.byName().get(row.name());
            Declaration.OfHandler stored =
                    row.declaration() == null ? null : row.declaration().handler();
            if (handler == null || stored == null || stored.cron() == null) {
                continue;
            }
            Due due = due(
                    CronExpression.parse(stored.cron()), stored.zone(), Micros.instant(row.cronTick()), now, patience);
            Optional.ofNullable(due.next()).ifPresent(next::add);
            List<NewJob> jobs = due.ticks().stream()
                    .map(tick -> job(handler, stored.queue(), tick))
                    .toList();
            if (!jobs.isEmpty() && store.dispatches().tick(row.name(), row.cronTick(), Micros.of(due.upTo()), jobs)) {
                made += jobs.size();
                wakeups.everywhere();
                telemetry.tell(listener -> listener.dispatched(row.name(), stored.queue(), jobs.size()));
            }
        }
        return new Ticked(made, next.stream().min(Comparator.naturalOrder()).map(tick -> Duration.between(now, tick)));
    }

    /** Ticks that were missed for longer than {@code patience} become one job, for the first of them. */
    static Due due(CronExpression cron, ZoneId zone, Instant last, Instant now, Duration patience) {
        List<Instant> ticks = new ArrayList<>();
        Instant upTo = last;
        ZonedDateTime tick = cron.next(upTo.atZone(zone));
        while (tick != null && !tick.toInstant().isAfter(now) && ticks.size() < MOST_TICKS) {
            ticks.add(tick.toInstant());
            upTo = Collections.max(List.of(tick.toInstant(), now.minus(patience)));
            tick = cron.next(upTo.atZone(zone));
        }
        return new Due(ticks, upTo, tick == null ? null : tick.toInstant());
    }

    private static NewJob job(Handler handler, String queue, Instant tick) {
        return new NewJob(
                handler.name(),
                queue,
                Priority.NORMAL,
                "",
                Cost.ONE,
                null,
                List.of(),
                Micros.of(tick),
                0,
                0,
                null,
                null,
                false,
                null,
                handler.payloadType() == Instant.class ? "\"" + tick + "\"" : "null",
                List.of(),
                false,
                0);
    }
}
