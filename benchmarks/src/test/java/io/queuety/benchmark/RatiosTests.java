package io.queuety.benchmark;

import static io.queuety.benchmark.contender.Contender.QUARTZ;
import static io.queuety.benchmark.contender.Contender.QUEUETY;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.benchmark.report.Row;
import io.queuety.benchmark.trial.Trial;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.json.JsonMapper;

class RatiosTests {

    private final List<Case> cut = Ratios.only(Cases.ALL);

    @Test
    void everyRatioOfQueuetyIsKeptAndTheSlowestPeerIsNot() {
        assertThat(ratios(cut)).isEqualTo(ratios(Cases.ALL));
        assertThat(cut.stream().flatMap(Case::trials).map(Trial::contender)).doesNotContain(QUARTZ);
    }

    /** A full run in which such a peer has become the best makes it wrong to leave that peer out. */
    @Test
    void noSavedRatioIsToAPeerThatIsLeftOut() {
        List<Row> saved = List.of(JsonMapper.shared().readValue(Path.of("results.json"), Row[].class));
        for (Case each : cut) {
            withRatio(each)
                    .forEach(line -> assertThat(saved)
                            .filteredOn(row -> row.caseName().equals(each.name())
                                    && row.label().equals(line.label())
                                    && row.figure() != null)
                            .allMatch(row -> line.baselines().stream()
                                    .anyMatch(kept -> row.ratio()
                                            .contains(kept.contender().title()))));
        }
    }

    private static List<String> ratios(List<Case> cases) {
        return cases.stream()
                .flatMap(each -> withRatio(each).map(line -> each.name() + ": " + line.label()))
                .toList();
    }

    private static Stream<Line> withRatio(Case each) {
        return each.lines().stream()
                .filter(line ->
                        line.trial().contender() == QUEUETY && !line.baselines().isEmpty());
    }
}
