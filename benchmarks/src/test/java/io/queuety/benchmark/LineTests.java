package io.queuety.benchmark;

import static io.queuety.benchmark.database.Server.POSTGRESQL;
import static io.queuety.benchmark.trial.Measure.RATE;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.disturbance.TimedJobs;
import io.queuety.benchmark.report.Row;
import io.queuety.benchmark.trial.Trial;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class LineTests {

    private final Trial queuety = Trials.drain(Contender.QUEUETY, POSTGRESQL);
    private final Trial fast = Trials.drain(Contender.DB_SCHEDULER, POSTGRESQL);
    private final Trial slow = Trials.drain(Contender.QUARTZ, POSTGRESQL);
    private final Line line =
            Line.of(queuety, RATE).against(List.of(slow, fast)).target(Target.ratioAtLeast(3));
    private final Samples samples = new Samples();

    @Test
    void theRatioIsOfMediansAndToTheBestPeer() {
        measured(queuety, 900, 100, 200);
        measured(fast, 100);
        measured(slow, 10);

        assertThat(row().ratio()).isEqualTo("2 × db-scheduler's 100");
        assertThat(row().met()).isFalse();
    }

    @Test
    void aPeerThatFailedGivesNoVictory() {
        measured(queuety, 200);
        samples.fail(fast);
        measured(slow, 10);

        assertThat(row().met()).isFalse();
    }

    @Test
    void aPeerThatWasLeftOutGivesNoVerdict() {
        measured(queuety, 200);
        measured(slow, 10);

        assertThat(row().target()).isEmpty();
    }

    @Test
    void oneRoundBreaksABound() {
        measured(queuety, 40, 41, 40);
        Line bound = Line.of(queuety, RATE).target(Target.neverAbove(40));

        assertThat(bound.row("case", samples, "run").orElseThrow().met()).isFalse();
    }

    @Test
    void aLineCanBeSetAgainstAnotherMeasureOfItsOwnTrial() {
        TimedJobs jobs = TimedJobs.LIMITED;
        samples.add(queuety, Map.of(jobs.calm(), 1_000.0, jobs.disturbed(), 250.0));
        Line own = Line.of(queuety, jobs.disturbed()).againstOwn(jobs.calm()).target(Target.ratioAtLeast(0.9));

        assertThat(own.row("case", samples, "run").orElseThrow())
                .extracting(Row::ratio, Row::met)
                .containsExactly("0.25 × Queuety's 1,000", false);
    }

    private void measured(Trial trial, double... rates) {
        for (double rate : rates) {
            samples.add(trial, Map.of(RATE, rate));
        }
    }

    private Row row() {
        return line.row("case", samples, "run").orElseThrow();
    }
}
