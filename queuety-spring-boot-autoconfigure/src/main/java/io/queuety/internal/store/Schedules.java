package io.queuety.internal.store;

import io.queuety.JobSchedule;
import io.queuety.internal.limit.Expiry;
import java.time.ZoneId;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.LongUnaryOperator;

/**
 * Stores the schedules that are set at run time, and what each schedule's last tick made. A handler's own cron is in its
 * declaration, and has a row here only for the latter.
 */
public interface Schedules {

    /**
     * One schedule.
     *
     * @param job what each tick makes
     * @param lastTick the last that made a job, or 0
     * @param lastJob that job, or 0
     */
    record Row(String name, String cron, ZoneId zone, NewJob job, long nextTick, long lastTick, long lastJob) {}

    /** What has become of a schedule's due ticks: the jobs to make, and its next tick. */
    record Ticks(Row schedule, List<NewJob> jobs, long nextTick) {}

    /** A job that an earlier tick made, and that is pending. */
    record Waiting(long id, String handler, String queue, Expiry expiry) {}

    /** Returns the name of the row of a handler's own cron. No schedule's name ends in a space. */
    static String ofHandler(String handler) {
        return handler + " ";
    }

    /** Sets a schedule in the caller's transaction, as the next four read and write. Takes the first tick after an instant. */
    void put(String name, String cron, ZoneId zone, NewJob job, LongUnaryOperator nextTick);

    boolean remove(String name);

    /** Also finds the row of a handler's cron, whose next tick is {@link Micros#NEVER}. */
    Optional<JobSchedule> find(String name);

    List<JobSchedule> list(long offset, int most);

    long count();

    /** Locks some schedules whose next tick has come, past any that another transaction holds. One that cannot be read is put off. */
    List<Row> lockDue(long now);

    /**
     * Moves a handler's last tick on, unless another process has, and locks its row. Workers of the release before
     * do the first too, so a tick is made once among all.
     */
    Optional<Row> lockOfHandler(Row schedule, long lastTick, long newTick);

    /** Returns those of these jobs that are pending, by their ids. */
    Map<Long, Waiting> waiting(Collection<Long> jobs);

    /** Makes the jobs of locked schedules, and stores their last and next ticks. */
    void save(List<Ticks> ticks);
}
