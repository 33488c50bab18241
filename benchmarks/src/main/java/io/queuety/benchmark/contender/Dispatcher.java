package io.queuety.benchmark.contender;

/** Dispatches a workload's jobs. Each payload is one number. */
public interface Dispatcher extends AutoCloseable {

    /** Dispatches one job, in a commit of its own. */
    void dispatch(long payload) throws Exception;

    /** Dispatches jobs with the payloads from {@code first} on, in the contender's fastest way. */
    void dispatchAll(long first, int count) throws Exception;

    @Override
    default void close() {}
}
