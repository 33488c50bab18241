package io.queuety.benchmark.contender;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;

/** Drives one contender through its public API. */
public interface Adapter {

    int THREADS = 20;

    /** How often the peers poll that can be told to poll this often. */
    Duration SHORT_POLL = Duration.ofMillis(10);

    Tables tables();

    /** Creates the contender's tables in an empty database. */
    void install(HikariDataSource pool) throws Exception;

    /** Returns a way to dispatch jobs that runs none. */
    Dispatcher dispatcher(HikariDataSource pool, Workload workload) throws Exception;

    /** Builds a worker, calls {@code ready}, which waits for the other workers, and then starts it. */
    AutoCloseable worker(HikariDataSource pool, Workload workload, Probe probe, Runnable ready) throws Exception;

    /** Takes from a limit outside any job. */
    interface Permits extends AutoCloseable {
        boolean tryOne();

        @Override
        default void close() {}
    }

    default Permits permits(HikariDataSource pool, Workload.Quota quota) {
        throw new UnsupportedOperationException("This contender limits only jobs.");
    }

    /** Adds the driver settings that this contender is faster with. */
    default void tune(HikariConfig pool) {}

    /** Returns how long an idle worker may take to notice a job from another process. */
    default Duration pollInterval() {
        return SHORT_POLL;
    }
}
