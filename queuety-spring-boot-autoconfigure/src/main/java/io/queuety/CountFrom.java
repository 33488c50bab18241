package io.queuety;

/** The instant from which a run holds its place in a limit for one more window. */
public enum CountFrom {
    /** The run's end. The bound holds for any instant inside the runs, such as a request reaching its provider. */
    FINISH,
    /** The handler's start. Long runs get the full rate, and the bound holds for their starts. */
    START
}
