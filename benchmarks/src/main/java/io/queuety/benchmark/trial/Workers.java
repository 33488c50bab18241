package io.queuety.benchmark.trial;

import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.contender.Probe;
import io.queuety.benchmark.contender.Tables;
import io.queuety.benchmark.contender.Workload;
import io.queuety.benchmark.database.Database;
import io.queuety.benchmark.process.Jvm;
import io.queuety.benchmark.process.Node;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.stream.IntStream;

/** A contender's worker processes in one trial. */
final class Workers {

    private static final Duration PATIENCE = Duration.ofSeconds(40);

    private final List<Jvm> jvms;
    private final Database database;
    private final Tables tables;

    /** Builds the workers, and holds them back until {@link #start()}. */
    Workers(Lab lab, Contender contender, int processes, Database database, Workload workload) {
        this.database = database;
        tables = contender.adapter().tables();
        jvms = IntStream.range(0, processes)
                .mapToObj(index -> lab.worker(contender, index))
                .toList();
        String url = database.url();
        jvms.parallelStream().forEach(jvm -> jvm.run(node -> node.prepare(url, workload)));
    }

    Jvm first() {
        return jvms.get(0);
    }

    void start() {
        jvms.forEach(jvm -> jvm.run(Node::start));
        jvms.forEach(jvm -> jvm.run(Node::awaitStarted));
    }

    long runs() {
        return jvms.stream()
                .mapToLong(jvm -> jvm.call(node -> node.probe().count()))
                .sum();
    }

    long firstStart() {
        return jvms.stream()
                .mapToLong(jvm -> jvm.call(node -> node.probe().firstStart()))
                .min()
                .orElseThrow();
    }

    List<Probe.Start> starts() {
        return jvms.stream()
                .flatMap(jvm -> jvm.call(node -> node.probe().starts()).stream())
                .toList();
    }

    /**
     * Returns whether so many runs started in time. Until they have, only the workers are asked, and seldom: counting
     * rows would take from the cores that are being measured.
     */
    boolean awaitRuns(long jobs, Duration longest) {
        long begin = Probe.micros();
        for (long runs = runs(); runs < jobs; runs = runs()) {
            long elapsed = Probe.micros() - begin;
            if (elapsed > longest.toNanos() / 1000) {
                return false;
            }
            long expectedLeft = elapsed * (jobs - runs) / Math.max(runs, 1);
            Lab.pause(Duration.of(Math.max(2_000, Math.min(expectedLeft / 4, 50_000)), ChronoUnit.MICROS));
        }
        return true;
    }

    /** Returns when the database first showed no job running. */
    long awaitRecorded() {
        long deadline = Probe.micros() + PATIENCE.toNanos() / 1000;
        // Read before the query, which sees the database as it was when the query began.
        for (long now = Probe.micros(); now < deadline; now = Probe.micros()) {
            if (!database.finds(tables.running())) {
                return now;
            }
            Lab.pause(Duration.ofMillis(2));
        }
        throw new IllegalStateException("Jobs ran, but were not recorded as done in " + PATIENCE.toSeconds() + " s.");
    }

    void awaitDone(long jobs) {
        if (!awaitRuns(jobs, PATIENCE)) {
            throw new IllegalStateException(
                    "Only " + runs() + " of " + jobs + " jobs ran in " + PATIENCE.toSeconds() + " s.");
        }
        awaitRecorded();
    }

    void stop() {
        jvms.parallelStream().forEach(jvm -> jvm.run(Node::stop));
    }
}
