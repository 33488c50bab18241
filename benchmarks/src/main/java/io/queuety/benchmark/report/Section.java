package io.queuety.benchmark.report;

import java.util.List;

/** A case's place in the table, and the labels of its rows in order. */
public record Section(String name, String title, List<String> labels) {

    /** Returns this section's rows in order. Of two with one label, it takes the later. */
    List<Row> pick(List<Row> rows) {
        return labels.stream()
                .flatMap(label -> rows.stream()
                        .filter(row ->
                                row.caseName().equals(name) && row.label().equals(label))
                        .reduce((earlier, later) -> later)
                        .stream())
                .toList();
    }
}
