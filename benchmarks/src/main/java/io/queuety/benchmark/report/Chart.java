package io.queuety.benchmark.report;

import static java.util.Objects.requireNonNull;

import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.trial.Spread;
import java.util.List;
import java.util.Locale;
import org.springframework.web.util.HtmlUtils;

/** Draws the cases in which contenders race as bars from zero. The two drains on PostgreSQL share a scale. */
final class Chart {

    private static final List<List<String>> SCALES =
            List.of(List.of("drain", "limited"), List.of("dispatch"), List.of("drain-mysql", "drain-mariadb"));
    private static final int LEFT = 180;
    private static final int LONGEST_BAR = 480;
    private static final int LINE = 22;

    private final StringBuilder marks = new StringBuilder();
    private int y;

    private Chart() {}

    static String draw(List<Section> sections, List<Row> rows) {
        Chart chart = new Chart();
        for (List<String> names : SCALES) {
            List<Row> measured = rows.stream()
                    .filter(row -> names.contains(row.caseName()) && row.figure() != null)
                    .toList();
            double most = measured.stream()
                    .mapToDouble(row -> requireNonNull(row.figure()).most())
                    .max()
                    .orElse(1);
            for (Section section : sections) {
                if (!section.pick(measured).isEmpty()) {
                    chart.heading(section.title() + ": jobs a second");
                    section.pick(measured)
                            .forEach(row -> chart.bar(row.label(), requireNonNull(row.figure()), LONGEST_BAR / most));
                }
            }
        }
        return String.format(Locale.ROOT, """
                <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 760 %1$d" width="760" height="%1$d" role="img">
                <title>Jobs a second: the median, and a line from the slowest round to the fastest</title>
                <style>
                  svg { --ink: #1f2328; --paper: #fff; --peer: #afb8c1; --queuety: #0969da; font: 13px system-ui, sans-serif }
                  @media (prefers-color-scheme: dark) { svg { --ink: #e6edf3; --paper: #0d1117; --peer: #59636e; --queuety: #4493f8 } }
                  text { fill: var(--ink) } line { stroke: var(--ink) }
                  .paper { fill: var(--paper) } .peer { fill: var(--peer) } .queuety { fill: var(--queuety) }
                </style>
                <rect class="paper" width="760" height="%1$d"/>
                %2$s</svg>
                """, chart.y + LINE, chart.marks);
    }

    private void heading(String title) {
        y += LINE * 3 / 2;
        marks.append(String.format(
                Locale.ROOT,
                "<text x=\"12\" y=\"%d\" font-weight=\"600\">%s</text>\n",
                y,
                HtmlUtils.htmlEscape(title, "UTF-8")));
    }

    private void bar(String label, Spread figure, double scale) {
        y += LINE;
        marks.append(String.format(
                Locale.ROOT,
                """
                <text x="%d" y="%d" text-anchor="end">%s</text>
                <rect class="%s" x="%d" y="%d" width="%.1f" height="16"/>
                <line x1="%.1f" x2="%.1f" y1="%d" y2="%d"/>
                <text x="%.1f" y="%d">%s</text>
                """,
                LEFT - 8,
                y,
                HtmlUtils.htmlEscape(label, "UTF-8"),
                label.equals(Contender.QUEUETY.title()) ? "queuety" : "peer",
                LEFT,
                y - 12,
                figure.median() * scale,
                LEFT + figure.least() * scale,
                LEFT + figure.most() * scale,
                y - 4,
                y - 4,
                LEFT + figure.most() * scale + 6,
                y,
                Numbers.format(figure.median())));
    }
}
