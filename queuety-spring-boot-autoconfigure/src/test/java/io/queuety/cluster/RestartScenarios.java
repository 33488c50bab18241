package io.queuety.cluster;

import static io.queuety.cluster.Cluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.QueuetyHandler;
import io.queuety.RateLimit;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import io.queuety.support.WorkerJvm;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What the database remembers when every worker is replaced. */
interface RestartScenarios extends Scenarios {

    record Handlers(Journal journal) {

        @QueuetyHandler(value = "spent", rateLimit = @RateLimit(max = 5, window = "1h"))
        public void spent(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler(value = "tick", cron = "* * * * * *")
        public void tick(Instant tick) {
            journal.record("tick", tick.toString());
        }
    }

    /** One test for both promises, since starting JVMs is what takes the time. */
    @Test
    @Tag("slow")
    default void aRestartGivesNoFreshBurstAndEachCronTickStillGetsOneJob() {
        List<Long> ids = cluster().dispatch(20, "spent");
        cluster().awaitCompleted(ids.subList(0, 5));
        awaitTicks(2);

        for (String name : Cluster.NAMES) {
            try (WorkerJvm worker = cluster().remove(name)) {
                worker.stop();
            }
        }
        cluster().startWorkers();
        awaitTicks(2);

        cluster().assertOnlyRun(5, ids);
        assertOneJobForEachSecond();
    }

    private void awaitTicks(int count) {
        Instant last = Instant.now().plusSeconds(count - 1);
        await("a tick after " + last)
                .until(() -> cluster().journal().facts("tick").stream()
                        .anyMatch(fact -> Instant.parse(fact.key()).isAfter(last)));
    }

    private void assertOneJobForEachSecond() {
        List<Instant> ticks = cluster().jobsOf("tick").stream()
                .map(job -> cluster().jobs().payload(job.id()).orElseThrow())
                .map(json -> Instant.parse(json.replace("\"", "")))
                .sorted()
                .toList();
        assertThat(ticks)
                .containsExactlyElementsOf(Stream.iterate(ticks.get(0), tick -> tick.plusSeconds(1))
                        .limit(ticks.size())
                        .toList());
        assertThat(cluster().journal().facts("tick")).extracting(Fact::key).doesNotHaveDuplicates();
    }
}
