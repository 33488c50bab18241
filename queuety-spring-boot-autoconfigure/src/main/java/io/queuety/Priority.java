package io.queuety;

/** Due jobs start by priority, then by due time, then by id. */
public enum Priority {
    /** After all others. */
    LOW,
    /** The default. */
    NORMAL,
    /** Before normal jobs, and may use a limit's reserve. */
    HIGH,
    /** Before all others, and may use a limit's reserve. */
    URGENT
}
