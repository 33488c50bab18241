package io.queuety.benchmark.process;

import java.io.Serializable;

/** A lambda that is sent to a contender's JVM and run there. What it captures and returns must be serializable. */
@FunctionalInterface
public interface Call<T> extends Serializable {

    T on(Node node) throws Exception;

    /** A call without a result. */
    @FunctionalInterface
    interface Action extends Serializable {
        void on(Node node) throws Exception;
    }
}
