package io.queuety.internal.worker;

import java.time.Duration;
import java.util.concurrent.ThreadFactory;

/** The settings of this process's worker. */
public record WorkerSettings(
        boolean enabled,
        int threads,
        Duration sleep,
        boolean once,
        Duration shutdownTimeout,
        ThreadFactory threadFactory) {}
