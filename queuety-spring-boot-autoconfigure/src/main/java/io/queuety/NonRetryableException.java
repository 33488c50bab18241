package io.queuety;

import org.jspecify.annotations.Nullable;

/** Thrown by a handler, directly or as a cause, to fail its job at once, whatever attempts are left. */
public class NonRetryableException extends RuntimeException {

    private static final long serialVersionUID = 1L;

    /** Fails the job with this message. */
    public NonRetryableException(String message) {
        super(message);
    }

    /** Fails the job with this message and cause. */
    public NonRetryableException(String message, @Nullable Throwable cause) {
        super(message, cause);
    }
}
