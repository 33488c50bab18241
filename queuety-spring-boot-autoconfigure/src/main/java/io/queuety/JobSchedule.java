package io.queuety;

import java.time.Instant;
import java.time.ZoneId;
import java.util.Optional;

/**
 * A schedule as it was when it was read. Instants are on the database's clock.
 *
 * @param name the name that it was put under
 * @param cron its cron expression
 * @param zone the time zone of that
 * @param handler the handler of its jobs
 * @param lastTick the last tick that made a job
 * @param lastJobId that job's id
 * @param nextTick its next tick, which lies in the past while no worker is running
 */
public record JobSchedule(
        String name,
        String cron,
        ZoneId zone,
        String handler,
        Optional<Instant> lastTick,
        Optional<Long> lastJobId,
        Instant nextTick) {}
