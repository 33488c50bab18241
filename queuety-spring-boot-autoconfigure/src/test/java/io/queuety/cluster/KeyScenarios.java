package io.queuety.cluster;

import static io.queuety.cluster.Cluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.Permit;
import io.queuety.QueuetyHandler;
import io.queuety.RateLimit;
import io.queuety.support.Journal;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.support.TransactionTemplate;

/** A window for each key. */
interface KeyScenarios extends Scenarios {

    record Handlers(Journal journal) {

        @QueuetyHandler(value = "tenant", rateLimit = @RateLimit(max = 2, window = "1h", perKey = true))
        public void tenant(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }
    }

    @Test
    default void aKeysJobStartsBehindTwentyThousandOfAFullKey() {
        List<Long> backlog = cluster().dispatch(20_002, any -> request("busy"));
        cluster().awaitCompleted(backlog.subList(0, 2));

        List<Long> others = cluster()
                .dispatch(3, index -> request(List.of("quiet", "Busy", "busy ").get(index)));

        cluster().awaitCompleted(others);
        cluster().assertOnlyRun(2, backlog);
        cluster().cancel("tenant");
    }

    @Test
    default void twoOpenTransactionsBothMakeTheFirstUseOfAKey() throws Exception {
        TransactionTemplate transaction = cluster().bean(TransactionTemplate.class);
        AtomicInteger dispatched = new AtomicInteger();

        List<List<Long>> ids = Threads.run(
                2,
                thread -> transaction.execute(any -> {
                    // In opposite orders, which would deadlock if a dispatch locked anything of its key.
                    List<Long> own = IntStream.range(0, 20)
                            .mapToObj(index -> request("new-" + (thread == 0 ? index : 19 - index)))
                            .map(cluster().queuety()::dispatch)
                            .toList();
                    dispatched.incrementAndGet();
                    await("the other transaction's dispatches").until(() -> dispatched.get() == 2);
                    return own;
                }));

        ids.forEach(cluster()::awaitCompleted);
    }

    @Test
    default void permitsThatRaceForANewKeyGetExactlyItsRoom() throws Exception {
        for (int round = 0; round < 10; round++) {
            String key = "raced-" + round;

            List<Boolean> granted = Threads.run(4, thread -> {
                try (Permit permit = cluster().limiter().tryAcquire("tenant", key)) {
                    return permit.granted();
                }
            });

            assertThat(granted).containsExactlyInAnyOrder(true, true, false, false);
        }
    }

    private static JobRequest request(String key) {
        return JobRequest.of("tenant", Call.QUICK).key(key);
    }
}
