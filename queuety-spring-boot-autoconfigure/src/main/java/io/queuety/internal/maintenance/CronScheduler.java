package io.queuety.internal.maintenance;

import static io.queuety.internal.jobs.DefaultSchedules.tickAfter;

import io.queuety.Priority;
import io.queuety.internal.handler.Handler;
import io.queuety.internal.handler.Handlers;
import io.queuety.internal.jobs.DispatchAnnouncer;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Limits;
import io.queuety.internal.store.NewJob;
import io.queuety.internal.store.Schedules;
import io.queuety.internal.store.Schedules.Row;
import io.queuety.internal.store.Schedules.Ticks;
import io.queuety.internal.store.Schedules.Waiting;
import io.queuety.internal.store.Stamp;
import io.queuety.internal.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.scheduling.support.CronExpression;

/**
 * Makes one job for each tick of each schedule: of handlers' own crons, and of those set at run time. Whichever worker
 * locks a schedule makes its jobs, in the transaction that moves its tick on.
 */
public final class CronScheduler {

    /** A tick that is at most this late still gets a job of its own. */
    public static final Duration PATIENCE = Duration.ofMinutes(1);

    private static final int MOST_TICKS = 10_000;

    private final Store store;
    private final Handlers handlers;
    private final LimitRegistry registry;
    private final DispatchAnnouncer announcer;
    private final Lock ticking = new ReentrantLock(true);
    private final AtomicBoolean ticked = new AtomicBoolean();

    public CronScheduler(Store store, Handlers handlers, LimitRegistry registry, DispatchAnnouncer announcer) {
        this.store = store;
        this.handlers = handlers;
        this.registry = registry;
        this.announcer = announcer;
    }

    /** The ticks to make jobs for, the instant up to which all are then dealt with, and the next tick. */
    record Due(List<Instant> ticks, Instant upTo, @Nullable Instant next) {}

    boolean needed() {
        return handlers.byName().values().stream()
                .anyMatch(handler -> handler.settings().cron() != null);
    }

    /** Makes all jobs that are due. Returns whether this or another thread has found a schedule due since the last call. */
    public boolean runWhole(Duration patience) {
        tickHandlers(patience);
        Stamp stamp = store.limits().stamp();
        boolean more;
        do {
            more = tickSchedules(stamp);
        } while (more);
        return ticked.getAndSet(false);
    }

    /** Makes the due jobs of this process's handlers, and returns the time until their next tick. */
    Optional<Duration> tickHandlers(Duration patience) {
        Instant now = Micros.instant(store.limits().stamp().now());
        List<Instant> next = new ArrayList<>();
        for (Limits.Row row : store.limits().all()) {
            Handler handler = handlers.byName().get(row.name());
            Declaration.OfHandler stored =
                    row.declaration() == null ? null : row.declaration().handler();
            if (handler == null || stored == null || stored.cron() == null) {
                continue;
            }
            long since =
                    pastExpired(stored.cron(), stored.zone(), row.cronTick(), stored.expireAfter(), Micros.of(now));
            Due due = due(CronExpression.parse(stored.cron()), stored.zone(), Micros.instant(since), now, patience);
            Optional.ofNullable(due.next()).ifPresent(next::add);
            List<NewJob> jobs =
                    due.ticks().stream().map(tick -> job(handler, stored, tick)).toList();
            if (!jobs.isEmpty()) {
                Row schedule = new Row(
                        Schedules.ofHandler(row.name()), stored.cron(), stored.zone(), jobs.get(0), Micros.NEVER, 0, 0);
                tick(
                        stored.coalesce(),
                        Micros.of(now),
                        schedules -> schedules.lockOfHandler(schedule, row.cronTick(), Micros.of(due.upTo())).stream()
                                .map(locked -> new Ticks(locked, jobs, Micros.NEVER))
                                .toList());
            }
        }
        return next.stream().min(Comparator.naturalOrder()).map(tick -> Duration.between(now, tick));
    }

    /** Makes the due jobs of one page of the schedules that were set at run time. Returns whether any was due. */
    boolean tickSchedules() {
        return tickSchedules(store.limits().stamp());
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

    /** Returns the instant after which ticks count. It passes those whose job would have expired, if a later one is due. */
    private static long pastExpired(String cron, ZoneId zone, long since, long lifetime, long now) {
        long fresh = now - lifetime;
        return lifetime > 0 && fresh > since && tickAfter(cron, zone, fresh) <= now ? fresh : since;
    }

    private boolean tickSchedules(Stamp stamp) {
        StoredLimits limits = registry.at(store, stamp);
        long now = stamp.now();
        return tick(
                true,
                now,
                schedules -> schedules.lockDue(now).stream()
                        .map(due -> ticksOf(due, limits, now))
                        .toList());
    }

    /** All of a schedule's due ticks share one job. */
    private static Ticks ticksOf(Row due, StoredLimits limits, long now) {
        NewJob job = limits.handler(due.job().handler()).map(due.job()::under).orElse(due.job());
        long lifetime =
                job.timing().expiry() == 0 ? 0 : job.delay() + job.timing().expiry();
        long since = pastExpired(due.cron(), due.zone(), due.nextTick() - 1, lifetime, now);
        long tick = since < due.nextTick() ? due.nextTick() : tickAfter(due.cron(), due.zone(), since);
        return new Ticks(due, List.of(job.atTick(tick)), tickAfter(due.cron(), due.zone(), now));
    }

    /** Takes what locks the schedules that are due. Returns whether there were any. */
    private boolean tick(boolean coalesce, long now, Function<Schedules, List<Ticks>> lockDue) {
        // Or a worker that runs once could skip the rows that its other thread holds, and close before their jobs
        // exist.
        ticking.lock();
        try {
            List<Ticks> made = store.inTransaction(tx -> {
                List<Ticks> due = lockDue.apply(tx.schedules());
                List<Ticks> kept = coalesce ? coalesced(tx.schedules(), due, now) : due;
                tx.schedules().save(kept);
                return kept;
            });
            if (!made.isEmpty()) {
                ticked.set(true);
                announcer.announce(
                        made.stream().flatMap(ticks -> ticks.jobs().stream()).toList());
            }
            return !made.isEmpty();
        } finally {
            ticking.unlock();
        }
    }

    /** Keeps each schedule's first job, unless the job of its tick before still waits and stands in for it. */
    private List<Ticks> coalesced(Schedules schedules, List<Ticks> due, long now) {
        Map<Long, Waiting> waiting = schedules.waiting(
                due.stream().map(ticks -> ticks.schedule().lastJob()).toList());
        List<Ticks> kept = new ArrayList<>();
        for (Ticks ticks : due) {
            NewJob first = ticks.jobs().get(0);
            Waiting last = waiting.get(ticks.schedule().lastJob());
            boolean waits = last != null && standsIn(last, first, now);
            kept.add(new Ticks(ticks.schedule(), waits ? List.of() : List.of(first), ticks.nextTick()));
        }
        return kept;
    }

    /** A job for a handler or queue that the schedule has since left may never run. */
    private boolean standsIn(Waiting last, NewJob next, long now) {
        StoredLimits limits = registry.last();
        return last.handler().equals(next.handler())
                && limits.queue(last.handler(), last.queue()).equals(limits.queue(next.handler(), next.queue()))
                && last.expiry().deadline(next.timing().handlersExpireAfter()) > now;
    }

    private static NewJob job(Handler handler, Declaration.OfHandler stored, Instant tick) {
        return new NewJob(
                handler.name(),
                stored.queue(),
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
                new NewJob.Timing(0, 0, stored.expireAfter(), stored.ordered()),
                null,
                null,
                handler.payloadType() == Instant.class ? "\"" + tick + "\"" : "null",
                List.of(),
                false,
                0);
    }
}
