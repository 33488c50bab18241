package io.queuety.test;

import io.queuety.LogEntry;
import java.time.Duration;
import java.util.List;

/**
 * Runs jobs through the real engine, on the test's thread and with a clock that the test moves. It is a bean where
 * Spring's test support is on the class path and {@code queuety.worker.enabled} is false.
 */
public interface QueuetyTester {

    /** Runs jobs, one at a time, until none is due and has room. Returns their runs in order, with an entry for each job of a bulk run. */
    List<LogEntry> drain();

    /** Moves Queuety's time forward in this process: windows, delays, back-offs, expiry, pauses and ticks follow it. Several ticks of a schedule that coalesces make one job. */
    void advance(Duration duration);

    /** Deletes every job, log row, schedule, registered limit and pause in the database, and puts the time back. */
    void reset();
}
