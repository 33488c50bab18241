package io.queuety.faults;

/** What a {@link FaultRun} does to a worker or to the database. */
enum Fault {
    /** SIGKILL. Another JVM takes its place, as under a supervisor. */
    KILL,
    /** SIGTERM, and another JVM takes its place. */
    RESTART,
    /** SIGSTOP for two to three leases. */
    FREEZE,
    /** Its connections are closed. */
    CUT,
    /** Its connections go silent for good. */
    DROP,
    /** Its traffic is held back for two to three leases. */
    PARTITION,
    /** The database commits five of its transactions, and each time the connection closes before the answer. */
    LOSE_ANSWERS,
    /** SIGKILL to the server, which starts again up to two leases later. */
    CRASH_DATABASE
}
