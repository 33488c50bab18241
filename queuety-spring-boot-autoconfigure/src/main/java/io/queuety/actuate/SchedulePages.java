package io.queuety.actuate;

import io.queuety.JobSchedule;
import io.queuety.QueuetySchedules;
import io.queuety.internal.jobs.DefaultSchedules;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Limits;
import io.queuety.internal.store.Schedules;
import io.queuety.internal.store.Store;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/** Answers a request for a page of schedules. */
final class SchedulePages {

    private static final int SIZE = 50;
    private static final long LAST_PAGE = 1_000_000;

    private final Store store;
    private final QueuetySchedules schedules;

    SchedulePages(Store store, QueuetySchedules schedules) {
        this.store = store;
        this.schedules = schedules;
    }

    Found search(Request request) {
        request.allowing(List.of("name", "page"));
        int page = request.number("page", 0, LAST_PAGE).orElse(0L).intValue();
        Optional<String> name = request.text("name");
        List<JobSchedule> found = name.map(
                        wanted -> schedules.find(wanted).stream().toList())
                .orElseGet(() -> schedules.list(page, SIZE));
        return new Found(
                Micros.instant(store.limits().stamp().now()),
                name.isPresent() ? found.size() : store.schedules().count(),
                page,
                SIZE,
                store.limits().all().stream()
                        .filter(row -> name.map(row.name()::equals).orElse(page == 0))
                        .sorted(Comparator.comparing(Limits.Row::name))
                        .flatMap(row -> cronOf(row).stream())
                        .toList(),
                found);
    }

    private Optional<JobSchedule> cronOf(Limits.Row row) {
        Declaration.OfHandler handler =
                row.declaration() == null ? null : row.declaration().handler();
        if (handler == null || handler.cron() == null) {
            return Optional.empty();
        }
        Optional<JobSchedule> ticked = store.schedules().find(Schedules.ofHandler(row.name()));
        return Optional.of(new JobSchedule(
                row.name(),
                handler.cron(),
                handler.zone(),
                row.name(),
                ticked.flatMap(JobSchedule::lastTick),
                ticked.flatMap(JobSchedule::lastJobId),
                Micros.instant(DefaultSchedules.tickAfter(handler.cron(), handler.zone(), row.cronTick()))));
    }

    /** {@code total} counts the {@code schedules}, which were set at run time. {@code crons} are handlers' own. */
    record Found(Instant now, long total, int page, int size, List<JobSchedule> crons, List<JobSchedule> schedules) {}
}
