package io.queuety.benchmark;

import io.queuety.benchmark.report.Numbers;
import io.queuety.benchmark.report.Row;
import io.queuety.benchmark.trial.Measure;
import io.queuety.benchmark.trial.Spread;
import io.queuety.benchmark.trial.Trial;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A line of the table: one measure of one trial, perhaps set against the best of some others. */
record Line(
        String label,
        Trial trial,
        Measure measure,
        List<? extends Trial> baselines,
        Measure baselineMeasure,
        @Nullable Target target) {

    static Line of(Trial trial, Measure measure) {
        return new Line(trial.contender().title(), trial, measure, List.of(), measure, null);
    }

    Line labelled(String label) {
        return new Line(label, trial, measure, baselines, baselineMeasure, target);
    }

    Line against(List<? extends Trial> baselines) {
        return new Line(label, trial, measure, baselines, baselineMeasure, target);
    }

    Line against(Trial baseline) {
        return against(List.of(baseline));
    }

    /** Sets this line against another measure of its own trial. */
    Line againstOwn(Measure baselineMeasure) {
        return new Line(label, trial, measure, List.of(trial), baselineMeasure, target);
    }

    Line target(Target target) {
        return new Line(label, trial, measure, baselines, baselineMeasure, target);
    }

    Stream<Trial> trials() {
        return Stream.concat(Stream.of(trial), baselines.stream());
    }

    /** Returns this line's row, unless the run left out its trial. */
    Optional<Row> row(String caseName, Samples samples, String run) {
        if (!samples.has(trial)) {
            return Optional.empty();
        }
        // A target is against the best of all baselines, so there is no verdict where some were left out.
        Target judge = baselines.stream().allMatch(samples::has) ? target : null;
        String goal = judge == null ? "" : judge.text();
        // Passing over a baseline that failed would flatter the ratio.
        if (samples.failed(trial) || baselines.stream().anyMatch(samples::failed)) {
            return Optional.of(new Row(caseName, label, null, measure.unit(), "", goal, false, run));
        }
        Spread figure = samples.spread(trial, measure);
        Comparator<Trial> byMedian = Comparator.comparingDouble(
                other -> samples.spread(other, baselineMeasure).median());
        Optional<? extends Trial> best =
                baselines.stream().filter(samples::has).max(measure.higherIsBetter() ? byMedian : byMedian.reversed());
        double baseline = best.map(
                        other -> samples.spread(other, baselineMeasure).median())
                .orElse(Double.NaN);
        double ratio = figure.median() / baseline;
        String comparison = best.map(other ->
                        Numbers.format(ratio) + " × " + other.contender().title() + "'s " + Numbers.format(baseline))
                .orElse("");
        return Optional.of(new Row(
                caseName,
                label,
                figure,
                measure.unit(),
                comparison,
                goal,
                judge == null || judge.test().passes(figure, ratio),
                run));
    }
}
