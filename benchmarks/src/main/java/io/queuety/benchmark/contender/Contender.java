package io.queuety.benchmark.contender;

import java.util.List;
import java.util.Locale;

/** What is measured: Queuety, the queues that its users would pick instead, and the ceiling. */
public enum Contender {
    CEILING("Plain JDBC ceiling"),
    QUEUETY("Queuety"),
    GRAPHILE("Graphile Worker"),
    DB_SCHEDULER("db-scheduler"),
    JOBRUNR("JobRunr"),
    DBOS("DBOS Transact"),
    QUARTZ("Quartz");

    /** The queues for the JVM. */
    public static final List<Contender> PEERS = List.of(DB_SCHEDULER, JOBRUNR, DBOS, QUARTZ);

    private final String title;

    Contender(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }

    public Adapter adapter() {
        return switch (this) {
            case CEILING -> new CeilingAdapter();
            case QUEUETY -> new QueuetyAdapter();
            case DB_SCHEDULER -> new DbSchedulerAdapter();
            case GRAPHILE -> new GraphileAdapter();
            case JOBRUNR -> new JobRunrAdapter();
            case DBOS -> new DbosAdapter();
            case QUARTZ -> new QuartzAdapter();
        };
    }

    /** Returns its name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
