package io.queuety.actuate;

/** A request names a job, limit or route that does not exist. */
final class NotFoundException extends RuntimeException {

    NotFoundException(String message) {
        super(message);
    }
}
