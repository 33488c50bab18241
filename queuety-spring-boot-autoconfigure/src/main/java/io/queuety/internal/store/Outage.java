package io.queuety.internal.store;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;
import org.springframework.dao.DataAccessResourceFailureException;
import org.springframework.dao.RecoverableDataAccessException;
import org.springframework.dao.TransientDataAccessException;

/** Paces one task's retries while the database fails, and keeps that to a few log lines. */
public final class Outage {

    private static final Logger log = LoggerFactory.getLogger(Outage.class);

    private static final long REMINDER_NANOS = Duration.ofMinutes(1).toNanos();
    private static final long LONGEST_WAIT_MILLIS = 1_000;

    private final String task;
    private volatile int failures;
    private boolean reported;
    private long reportedAt = System.nanoTime() - REMINDER_NANOS;

    /** Takes what the task does, to follow "Queuety cannot". */
    public Outage(String task) {
        this.task = task;
    }

    /** Returns whether the database has refused what it was sent, so that sending the same again will not help. */
    public static boolean isRefusal(Throwable failure) {
        return failure instanceof DataAccessException
                && !(failure instanceof TransientDataAccessException
                        || failure instanceof RecoverableDataAccessException
                        || failure instanceof DataAccessResourceFailureException);
    }

    /** Notes a failure, and returns how long to wait before the next try. */
    public synchronized Duration failed(Throwable cause) {
        int count = failures + 1;
        failures = count;
        if (System.nanoTime() - reportedAt >= REMINDER_NANOS) {
            reportedAt = System.nanoTime();
            reported = true;
            if (cause instanceof DataAccessException database) {
                log.warn(
                        "Queuety cannot {}, and keeps trying: {}",
                        task,
                        database.getMostSpecificCause().toString());
            } else {
                log.warn("Queuety cannot {}, and keeps trying", task, cause);
            }
        }
        log.debug("Queuety cannot {}", task, cause);
        long longest = Math.min(LONGEST_WAIT_MILLIS, 20L << Math.min(count, 10));
        return Duration.ofMillis(ThreadLocalRandom.current().nextLong(longest / 2, longest));
    }

    public void succeeded() {
        if (failures > 0) {
            end();
        }
    }

    private synchronized void end() {
        if (reported) {
            log.info("Queuety can {} again, after {} failed tries", task, failures);
        }
        reported = false;
        failures = 0;
    }
}
