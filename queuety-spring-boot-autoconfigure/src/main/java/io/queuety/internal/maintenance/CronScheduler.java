package io.queuety.internal.maintenance;

import io.queuety.Priority;
import io.queuety.internal.handler.Handler;
import io.queuety.internal.handler.Handlers;
import io.queuety.internal.jobs.DefaultSchedules;
import io.queuety.internal.jobs.DispatchAnnouncer;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Limits;
import io.queuety.internal.store.NewJob;
import io.queuety.internal.store.Schedules;
import io.queuety.internal.store.Schedules.Row;
import io.queuety.internal.store.Schedules.Ticks;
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
import java.util.Set;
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
    private final DispatchAnnouncer announcer;

    public CronScheduler(Store store, Handlers handlers, DispatchAnnouncer announcer) {
        this.store = store;
        this.handlers = handlers;
        this.announcer = announcer;
    }

    /** The ticks to make jobs for, the instant up to which all are then dealt with, and the next tick. */
    record Due(List<Instant> ticks, Instant upTo, @Nullable Instant next) {}

    /** Whether any schedule was due, and the time until the next tick of a handler's cron. */
    record Ticked(boolean any, Optional<Duration> next) {}

    boolean needed() {
        return handlers.byName().values().stream()
                .anyMatch(handler -> handler.settings().cron() != null);
    }

    /** Makes all jobs that are due, and returns whether any schedule was. */
    public boolean runWhole(Duration patience) {
        boolean any = tickHandlers(patience).any();
        long now = store.limits().stamp().now();
        while (tickSchedules(now)) {
            any = true;
        }
        return any;
    }

    /** Makes the due jobs of this process's handlers. */
    Ticked tickHandlers(Duration patience) {
        boolean any = false;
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
            List<NewJob> jobs =
                    due.ticks().stream().map(tick -> job(handler, stored, tick)).toList();
            if (!jobs.isEmpty()) {
                Row schedule = new Row(
                        Schedules.ofHandler(row.name()), stored.cron(), stored.zone(), jobs.get(0), Micros.NEVER, 0, 0);
                any |= tick(
                        stored.coalesce(),
                        schedules -> schedules.lockOfHandler(schedule, row.cronTick(), Micros.of(due.upTo())).stream()
                                .map(locked -> new Ticks(locked, jobs, Micros.NEVER))
                                .toList());
            }
        }
        return new Ticked(any, next.stream().min(Comparator.naturalOrder()).map(tick -> Duration.between(now, tick)));
    }

    /** Makes the due jobs of one page of the schedules that were set at run time. Returns whether any was due. */
    boolean tickSchedules() {
        return tickSchedules(store.limits().stamp().now());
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

    private boolean tickSchedules(long now) {
        return tick(
                true,
                schedules -> schedules.lockDue(now).stream()
                        .map(due -> new Ticks(
                                due,
                                List.of(due.job().atTick(due.nextTick())),
                                DefaultSchedules.tickAfter(due.cron(), due.zone(), now)))
                        .toList());
    }

    /** Takes what locks the schedules that are due. Returns whether there were any. */
    private boolean tick(boolean coalesce, Function<Schedules, List<Ticks>> lockDue) {
        List<Ticks> made = store.inTransaction(tx -> {
            List<Ticks> due = lockDue.apply(tx.schedules());
            List<Ticks> kept = coalesce ? coalesced(tx.schedules(), due) : due;
            tx.schedules().save(kept);
            return kept;
        });
        if (!made.isEmpty()) {
            announcer.announce(
                    made.stream().flatMap(ticks -> ticks.jobs().stream()).toList());
        }
        return !made.isEmpty();
    }

    private static List<Ticks> coalesced(Schedules schedules, List<Ticks> due) {
        Set<Long> waiting = schedules.waiting(
                due.stream().map(ticks -> ticks.schedule().lastJob()).toList());
        return due.stream()
                .map(ticks -> new Ticks(
                        ticks.schedule(),
                        ticks.jobs()
                                .subList(0, waiting.contains(ticks.schedule().lastJob()) ? 0 : 1),
                        ticks.nextTick()))
                .toList();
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
                new NewJob.Timing(0, 0, stored.expireAfter() > 0, stored.ordered()),
                null,
                null,
                handler.payloadType() == Instant.class ? "\"" + tick + "\"" : "null",
                List.of(),
                false,
                0);
    }
}
