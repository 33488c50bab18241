package io.queuety;

/**
 * Runs the jobs dispatched to the name in its {@link QueuetyHandler}. A job runs at least once, so a run that is
 * repeated after a crash must do no harm, unless the handler is transactional.
 *
 * @param <T> the type that the job's JSON payload is read into
 */
public interface JobHandler<T> {

    /**
     * Runs one job. It is called from many threads at once, and should end when its thread is interrupted.
     *
     * @throws Exception to fail this attempt; see also {@link NonRetryableException} and {@link RetryAfterException}
     */
    void handle(T payload, JobContext job) throws Exception;

    /** Returns settings that override the annotation's. It is read once, at start-up. */
    default HandlerConfig config() {
        return HandlerConfig.defaults();
    }
}
