package io.queuety.internal.handler;

import io.queuety.Outcome;
import java.time.Duration;

/** Hears what this process does with jobs. It is called on hot paths, so it must be quick and must not throw. */
public interface JobListener {

    /** Jobs were dispatched, and their transaction has committed. */
    void dispatched(String handler, String queue, int jobs);

    /** A run ended, which had started {@code waited} after its job was due. */
    void ran(String handler, String queue, Outcome outcome, Duration waited, Duration took);
}
