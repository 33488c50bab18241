package io.queuety.benchmark;

import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.database.Server;
import io.queuety.benchmark.trial.Expiring;
import io.queuety.benchmark.trial.Fixture;
import io.queuety.benchmark.trial.Idle;
import io.queuety.benchmark.trial.ManySchedules;
import io.queuety.benchmark.trial.Measure;
import io.queuety.benchmark.trial.Trial;

/** The cases of expiry and schedules. */
final class Everyday {

    private Everyday() {}

    static Case expiry() {
        Trial trial = new Expiring(Trials.behind(Fixture.EXPIRED, Contender.QUEUETY, Server.POSTGRESQL));
        return Case.of(
                trial.name(),
                "While 1,000,000 held jobs expire",
                Line.of(trial, Measure.RATE)
                        .labelled("Another handler's drain")
                        .against(Trials.drain(Contender.QUEUETY, Server.POSTGRESQL))
                        .target(Target.ratioAtLeast(0.8)),
                Line.of(trial, Expiring.BUSY).labelled("Cancelled during that drain"),
                Line.of(trial, Expiring.IDLE).labelled("Cancelled by an idle worker"));
    }

    static Case schedules() {
        Trial trial = new ManySchedules();
        return Case.of(
                trial.name(),
                "100,000 schedules",
                Line.of(trial, Measure.IDLE)
                        .labelled("An idle worker, against one without any")
                        .against(new Idle(Contender.QUEUETY, 10))
                        .target(Target.ratioAtMost(1)),
                Line.of(trial, Measure.TIME).labelled("From a tick of all to its last job, three processes"));
    }
}
