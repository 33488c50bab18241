package io.queuety.internal.jobs;

import static java.util.Objects.requireNonNull;

import io.queuety.JobRequest;
import io.queuety.JobSchedule;
import io.queuety.QueuetySchedules;
import io.queuety.internal.claim.Wakeups;
import io.queuety.internal.handler.SettingText;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Store;
import java.time.ZoneId;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Optional;
import org.springframework.scheduling.support.CronExpression;

/** Checks the schedules that callers set, and stores them. */
public final class DefaultSchedules implements QueuetySchedules {

    private final Store store;
    private final RequestChecker requests;
    private final Wakeups wakeups;

    public DefaultSchedules(Store store, RequestChecker requests, Wakeups wakeups) {
        this.store = store;
        this.requests = requests;
        this.wakeups = wakeups;
    }

    /** Returns a valid expression's first tick after an instant. One that has no more gets the last instant but one. */
    public static long tickAfter(String cron, ZoneId zone, long instant) {
        ZonedDateTime tick =
                CronExpression.parse(cron).next(Micros.instant(instant).atZone(zone));
        return tick == null ? Micros.NEVER - 1 : Micros.of(tick.toInstant());
    }

    @Override
    public void put(String name, String cron, ZoneId zone, JobRequest job) {
        String expression = SettingText.cron(Bounds.text("cron", cron).strip());
        requireNonNull(zone, "zone");
        store.schedules()
                .put(
                        checked(name),
                        expression,
                        zone,
                        requests.toScheduled(job),
                        now -> tickAfter(expression, zone, now));
        store.dispatches().afterCommit(wakeups::everywhere);
    }

    @Override
    public boolean remove(String name) {
        return store.schedules().remove(checked(name));
    }

    @Override
    public Optional<JobSchedule> find(String name) {
        return store.schedules().find(checked(name));
    }

    @Override
    public List<JobSchedule> list(int page, int size) {
        return List.copyOf(store.schedules().list(Bounds.offset(page, size), size));
    }

    private static String checked(String name) {
        if (!Bounds.text("schedule's name", name).equals(name.strip())) {
            throw new IllegalArgumentException(
                    "The schedule's name " + Bounds.quote(name) + " has a space at one end. Remove it.");
        }
        return name;
    }
}
