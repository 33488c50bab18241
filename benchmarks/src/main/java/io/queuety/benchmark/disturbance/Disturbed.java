package io.queuety.benchmark.disturbance;

import io.queuety.JobRequest;
import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.contender.QueuetyApplication;
import io.queuety.benchmark.database.Database;
import io.queuety.benchmark.database.Server;
import io.queuety.benchmark.process.Jvm;
import io.queuety.benchmark.process.Node;
import io.queuety.benchmark.trial.Fixture;
import io.queuety.benchmark.trial.Lab;
import io.queuety.benchmark.trial.Measure;
import io.queuety.benchmark.trial.Meter;
import io.queuety.benchmark.trial.Trial;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.Stream;

/** Takes the rate of sleeping jobs on one worker, first in calm and then beside a disturbance. */
public record Disturbed(Disturbance disturbance, Server server) implements Trial {

    private static final Duration SPAN = Duration.ofSeconds(3);

    @Override
    public String name() {
        return disturbance.name();
    }

    @Override
    public Contender contender() {
        return Contender.QUEUETY;
    }

    @Override
    public boolean repeats() {
        return disturbance.beginsQuickly();
    }

    @Override
    public Map<Measure, Double> run(Lab lab) {
        return runOnce(lab, 1).get(0);
    }

    @Override
    public List<Map<Measure, Double>> runOnce(Lab lab, int rounds) {
        List<Map<Measure, Double>> figures = Stream.<Map<Measure, Double>>generate(LinkedHashMap::new)
                .limit(rounds)
                .toList();
        RunningWorker worker = start(lab);
        for (TimedJobs kind : disturbance.timedJobs()) {
            List<Backlog.Rates> rates = new Backlog(worker, kind).time(rounds, SPAN);
            for (int round = 0; round < rounds; round++) {
                figures.get(round).put(kind.calm(), rates.get(round).jobs());
            }
        }

        Disturbance.Ongoing ongoing = disturbance.begin(worker, lab::scaled);
        Meter meter = lab.meter(worker.database(), worker.jvm());
        for (TimedJobs kind : disturbance.timedJobs()) {
            List<Backlog.Rates> rates = new Backlog(worker, kind).time(rounds, SPAN);
            for (int round = 0; round < rounds; round++) {
                figures.get(round).put(kind.disturbed(), rates.get(round).jobs());
                figures.get(round).put(Measure.CALLS, rates.get(round).answers());
            }
        }
        meter.stop(1);
        ongoing.end();
        stop(worker);
        return figures;
    }

    /** Calm comes first, so code that was still being compiled then would flatter the ratio. */
    @Override
    public void warmUp(Lab lab) {
        IntUnaryOperator fewer = jobs -> lab.scaled(jobs / 20);
        RunningWorker worker = start(lab);
        worker.runNoOps(lab.scaled(10_000), index -> JobRequest.of(SleepingHandlers.WORK, 0L));
        Disturbance.Ongoing ongoing = disturbance.begin(worker, fewer);
        disturbance.timedJobs().forEach(kind -> new Backlog(worker, kind).time(1, Duration.ofSeconds(1)));
        ongoing.end();
        stop(worker);
    }

    private RunningWorker start(Lab lab) {
        Database database = lab.database(contender(), Fixture.EMPTY);
        String url = database.url();
        Jvm jvm = lab.worker(contender(), 0);
        jvm.run(node ->
                node.keep(QueuetyApplication.withDefaultPool(url, SleepingHandlers.class, PermitCallers.class)));
        return new RunningWorker(jvm, database);
    }

    private static void stop(RunningWorker worker) {
        worker.jvm().run(Node::stop);
        worker.database().empty();
    }
}
