package io.queuety.cluster;

import static io.queuety.cluster.Cluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.Priority;
import io.queuety.QueuetyHandler;
import io.queuety.RetryAfterException;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** An ordered handler, in workers that are killed. */
interface OrderScenarios extends Scenarios {

    int KEYS = 1_000;
    int JOBS_A_KEY = 4;

    record Handlers(Journal journal) {

        @QueuetyHandler(name = "in-order", ordered = true, maxAttempts = 20, retryDelays = "100ms")
        public void inOrder(String wish, JobContext job) throws InterruptedException {
            Call.taking(2).make(journal, job);
            if (wish.equals("stuck")) {
                throw new RetryAfterException(Duration.ofHours(1)).forJob();
            }
            if (wish.equals("flaky") && job.attempt() == 1) {
                throw new IllegalStateException("Once");
            }
        }
    }

    @Test
    @Tag("slow")
    default void eachOfAThousandKeysStaysInOrderThroughKillsAndOneThatWaitsDelaysNoOther() {
        List<Long> stuck = cluster()
                .dispatch(
                        2, i -> JobRequest.of("in-order", i == 0 ? "stuck" : "").key("stuck"));
        Random random = new Random(14);
        List<Long> ids = cluster()
                .dispatch(
                        KEYS * JOBS_A_KEY,
                        i -> JobRequest.of("in-order", random.nextInt(10) == 0 ? "flaky" : "")
                                .key("key-" + i % KEYS)
                                .priority(random.nextBoolean() ? Priority.LOW : Priority.HIGH));

        for (String name : List.of("a", "b")) {
            long completed = cluster().count("in-order", JobStatus.COMPLETED);
            await("more jobs")
                    .until(() -> cluster().count("in-order", JobStatus.COMPLETED)
                            > Math.min(completed + 300, ids.size() - 1));
            cluster().remove(name).kill();
            cluster().startWorkers();
        }
        cluster().awaitCompleted(ids);

        Set<Long> ofTest = Set.copyOf(ids);
        Map<String, List<Long>> byKey = cluster().journal().facts(Runs.START, Runs.END).stream()
                .filter(fact -> ofTest.contains(fact.job()))
                .collect(Collectors.groupingBy(Fact::key, Collectors.mapping(Fact::job, Collectors.toList())));
        // Starts and ends are both here, so runs that overlap are out of order too.
        byKey.forEach((key, jobs) -> assertThat(jobs).as(key).isSorted());
        assertThat(byKey.values().stream().flatMap(List::stream).distinct()).hasSize(ids.size());
        assertThat(stuck).map(id -> cluster().jobs().log(id).isEmpty()).containsExactly(false, true);
        cluster().cancel("in-order");
    }
}
