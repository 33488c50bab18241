package io.queuety.benchmark;

import io.queuety.benchmark.report.Row;
import io.queuety.benchmark.report.Section;
import io.queuety.benchmark.trial.Trial;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;

/** A group of lines that can be run by its name. */
record Case(String name, String title, List<Line> lines) {

    static Case of(String name, String title, Line... lines) {
        return new Case(name, title, List.of(lines));
    }

    /** Adds a line for each of some trials. */
    Case and(List<? extends Trial> trials, Function<Trial, Line> line) {
        return new Case(
                name,
                title,
                Stream.concat(lines.stream(), trials.stream().map(line)).toList());
    }

    Stream<Row> rows(Samples samples, String run) {
        return lines.stream().flatMap(line -> line.row(name, samples, run).stream());
    }

    Section section() {
        return new Section(name, title, lines.stream().map(Line::label).toList());
    }

    Stream<Trial> trials() {
        return lines.stream().flatMap(Line::trials);
    }
}
