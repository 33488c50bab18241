package io.queuety;

import java.time.Duration;

/**
 * Thrown by {@link QueuetyRateLimiter#acquire} when there is no room in time, or the wait is interrupted. A job that
 * fails by it is deferred: it uses no attempt, and pauses no other job.
 */
public class PermitRefusedException extends RetryAfterException {

    private static final long serialVersionUID = 1L;
    private static final Duration LONGEST_DEFERRAL = Duration.ofDays(2);

    private final Duration retryAfter;

    /** Takes a message, and how long to wait before asking again. */
    public PermitRefusedException(String message, Duration retryAfter) {
        super(message, retryAfter.compareTo(LONGEST_DEFERRAL) > 0 ? LONGEST_DEFERRAL : retryAfter, Scope.JOB);
        this.retryAfter = retryAfter;
    }

    /** Returns how long to wait before asking again, which is never zero. */
    public Duration retryAfter() {
        return retryAfter;
    }
}
