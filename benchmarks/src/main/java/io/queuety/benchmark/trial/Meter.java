package io.queuety.benchmark.trial;

import io.queuety.benchmark.database.Database;
import io.queuety.benchmark.database.Server;
import io.queuety.benchmark.database.Traffic;
import io.queuety.benchmark.process.Jvm;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Takes what a piece of work costs the database and the JVM that does it, and a profile if one was asked for. */
public final class Meter {

    private final Jvm jvm;
    private final @Nullable Path recording;
    private final @Nullable Traffic traffic;

    Meter(Database database, Jvm jvm, @Nullable Path recording) {
        this.jvm = jvm;
        this.recording = recording;
        String file = recording == null ? null : recording.toString();
        jvm.run(node -> node.instruments().start(file));
        traffic = database.server() == Server.POSTGRESQL ? new Traffic(database) : null;
    }

    /** Returns the costs of so many jobs, in a map that the trial adds its own figures to. */
    public Map<Measure, Double> stop(long jobs) {
        Map<Measure, Double> figures = new LinkedHashMap<>();
        if (traffic != null) {
            figures.put(Measure.STATEMENTS, (double) traffic.statements() / jobs);
            figures.put(Measure.WAL, (double) traffic.walBytes() / jobs);
        }
        figures.put(Measure.HEAP, jvm.call(node -> node.instruments().stop()) / (double) (1 << 20));
        if (recording != null) {
            System.out.println("Recorded " + recording + (traffic == null ? "" : "\n" + traffic.slowest()));
        }
        return figures;
    }
}
