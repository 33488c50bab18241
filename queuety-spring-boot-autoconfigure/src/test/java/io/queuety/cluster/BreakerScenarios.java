package io.queuety.cluster;

import static io.queuety.cluster.Cluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.QueuetyHandler;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A provider is down behind a backlog. {@code -Doutage=PT5M} makes that last longer. */
interface BreakerScenarios extends Scenarios {

    Duration PAUSE = Duration.ofSeconds(1);

    record Handlers(Journal journal) {

        @QueuetyHandler(value = "fragile", limits = "outage", backoff = "100ms")
        public void fragile(JobContext job) throws IOException {
            if (journal.facts("back").isEmpty()) {
                journal.record("unanswered", job);
                throw new IOException("The provider is down");
            }
        }
    }

    @Test
    default void aProviderThatIsDownGetsOneCallAfterEachPauseAndNoJobFails() {
        Duration outage = Duration.parse(System.getProperty("outage", "PT3S"));
        int backlog = outage.toSeconds() > 3 ? 10_000 : 1_000;
        cluster().dispatch(backlog, any -> JobRequest.of("fragile", null));
        await("the outage").atMost(outage.plusMinutes(1)).until(() -> {
            List<Fact> made = cluster().journal().facts("unanswered");
            return trials(made).size() >= 2
                    && made.get(made.size() - 1).since(made.get(0)).compareTo(outage) >= 0;
        });
        List<Fact> calls = cluster().journal().facts("unanswered");
        cluster().journal().record("back", "");

        await("the backlog")
                .atMost(Duration.ofMinutes(5))
                .until(() -> cluster().count("fragile", JobStatus.COMPLETED) == backlog);
        List<Fact> trials = trials(calls);
        assertThat(calls.size() - trials.size())
                .as("the calls under way when it tripped")
                .isLessThanOrEqualTo(3 * 20 + 10);
        assertThat(trials).extracting(Fact::job).doesNotHaveDuplicates();
        assertThat(IntStream.range(1, trials.size()).mapToObj(i -> trials.get(i).since(trials.get(i - 1))))
                .allMatch(gap -> gap.compareTo(PAUSE) >= 0);
        System.out.printf(
                "%d calls before the first pause, and %d after pauses%n", calls.size() - trials.size(), trials.size());
    }

    /** Returns the calls since the first pause. */
    private static List<Fact> trials(List<Fact> calls) {
        return IntStream.range(1, calls.size())
                .dropWhile(i -> calls.get(i)
                                .since(calls.get(i - 1))
                                .compareTo(PAUSE.multipliedBy(9).dividedBy(10))
                        < 0)
                .mapToObj(calls::get)
                .toList();
    }
}
