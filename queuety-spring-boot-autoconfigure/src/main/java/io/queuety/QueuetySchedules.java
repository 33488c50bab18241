package io.queuety;

import java.time.ZoneId;
import java.util.List;
import java.util.Optional;

/**
 * Schedules that are set at run time, such as one for each customer. They are stored, so they outlive restarts. The
 * cluster makes one job for each tick, under the job's limits, and none while the job of the tick before still waits.
 * Each method joins the caller's transaction on Queuety's {@code DataSource}.
 */
public interface QueuetySchedules {

    /**
     * Sets the schedule with this name, or replaces it. If its cron and zone stay the same, so does its next tick.
     *
     * @param cron a Spring cron expression, with six fields
     * @param job what each tick dispatches; its {@code delay} counts from the tick
     * @throws IllegalArgumentException if the expression or the request is not valid, or the request has a due time, a
     *     unique id, a debounce or jobs to wait for
     */
    void put(String name, String cron, ZoneId zone, JobRequest job);

    /** Removes a schedule, and returns whether there was one. The jobs that it has made stay. */
    boolean remove(String name);

    /** Returns the schedule with this name. A handler's own cron is not found here, nor listed. */
    Optional<JobSchedule> find(String name);

    /** Returns a page of up to 1,000 schedules in the order of their names. Pages are numbered from 0. */
    List<JobSchedule> list(int page, int size);
}
