package io.queuety.contract;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.support.ScratchDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Limits per key. */
abstract class KeysContract extends Part {

    private static final String[] TWO_A_KEY = {
        "limits.tenant.max=2", "limits.tenant.window=1h", "limits.tenant.per-key=true", "handlers.a.limits=tenant"
    };

    KeysContract(ScratchDatabase database) {
        super(database);
    }

    @Test
    void eachKeyHasItsOwnWindowAndJobsWithoutOneShareOne() {
        App app = manual(TWO_A_KEY);
        List<String> keys = List.of("k", "K", "k ", "é", "e", "😀", "😁", "'; --", "ß".repeat(255));
        keys.forEach(key -> app.dispatch(3, A.key(key)));
        app.dispatch(3, A);

        assertThat(app.drain()).hasSize(2 * keys.size() + 2);
        assertThat(keys)
                .allMatch(key -> app.limiter().status("tenant", key).used() == 2
                        && app.limiter().isLimited("a", key));
        assertThat(app.limiter().isLimited("a")).isTrue();
        assertThat(app.limiter().isLimited("a", "fresh")).isFalse();
    }

    @Test
    void keysTakeTurnsUnderALimitThatTheyShare() {
        App app = manual(with(
                TWO_A_KEY, "limits.tenant.max=100", "handlers.a.rate-limit.max=6", "handlers.a.rate-limit.window=1h"));
        List.of("x", "y", "z").forEach(key -> app.dispatch(10, A.key(key)));

        app.drain();

        assertThat(app.script().calls()).extracting(Script.Call::key).containsExactly("x", "y", "z", "x", "y", "z");
    }

    @Test
    @Tag("slow")
    void everyKeyIsServedAmongMoreFullKeysThanOneLookReads() {
        App app = worker(with(TWO_A_KEY, "worker.sleep=1h"));
        app.dispatch(2000, A.key("busy"));
        app.queuety()
                .dispatchAll(IntStream.range(0, 1200)
                        .mapToObj(i -> A.key("k" + i % 400))
                        .toList());
        app.awaitCount(JobStatus.COMPLETED, 802);

        app.awaitStatus(app.dispatch(A.key("k200-new")), JobStatus.COMPLETED);
        app.awaitStatus(app.dispatch(A.key("k300-old").runAt(Instant.EPOCH)), JobStatus.COMPLETED);
        app.awaitStatus(app.dispatch(A.key("k100-later").delay(Duration.ofMillis(500))), JobStatus.COMPLETED);

        assertThat(app.script().calls()).hasSize(805);
    }

    @Test
    void oneKeyGetsAPlanOfItsOwn() {
        App app = manual(TWO_A_KEY);
        app.limiter().register("tenant", "gold", 5, HOUR);
        app.limiter().register("b", "gold", 1, HOUR);
        for (String key : List.of("gold", "free")) {
            app.dispatch(9, A.key(key));
            app.dispatch(3, B.key(key));
        }

        app.drain();
        assertThat(app.script().calls("a"))
                .extracting(Script.Call::key)
                .filteredOn("gold"::equals)
                .hasSize(5);
        assertThat(app.script().calls("a")).hasSize(7);
        assertThat(app.script().calls("b"))
                .extracting(Script.Call::key)
                .containsExactlyInAnyOrder("gold", "free", "free", "free");

        app.limiter().unregister("tenant", "gold");
        app.limiter().unregister("b", "gold");
        assertThat(app.after(HOUR)).hasSize(6);
    }

    @Test
    void perKeyWeightedAndPacedCombine() {
        App app = manual(
                with(TWO_A_KEY, "limits.tenant.max=10", "limits.tenant.weighted=true", "limits.tenant.paced=true"));
        app.dispatch(3, A.key("large").cost(5));
        app.dispatch(3, A.key("small").cost(1));

        assertThat(app.drain()).extracting(LogEntry::cost).containsExactly(5L, 1L);
        assertThat(app.after(ofMinutes(6))).extracting(LogEntry::cost).containsExactly(1L);
        assertThat(app.after(ofMinutes(24))).extracting(LogEntry::cost).containsExactlyInAnyOrder(5L, 1L);
        assertThat(app.after(ofMinutes(29))).isEmpty();
        assertThat(app.after(ofMinutes(1))).hasSize(1);
    }

    @Test
    void concurrencyHoldsForEachKey() {
        App app = worker(
                "limits.endpoint.concurrency=1",
                "limits.endpoint.per-key=true",
                "handlers.a.limits=endpoint",
                "worker.sleep=1h");
        CountDownLatch release = app.script().hold("a");
        app.dispatch(5, A.key("x"));
        app.dispatch(5, A.key("y"));
        app.awaitCalls("a", 2);
        app.awaitStatus(app.dispatch(B), JobStatus.COMPLETED);

        assertThat(app.script().calls("a")).extracting(Script.Call::key).containsExactlyInAnyOrder("x", "y");
        release.countDown();
        app.awaitCount(JobStatus.COMPLETED, 11);
    }

    @Test
    void twoTransactionsUseANewKeyAtOnce() {
        App app = worker(TWO_A_KEY);

        app.transaction().executeWithoutResult(transaction -> {
            app.dispatch(A.key("new"));
            CompletableFuture.runAsync(
                            () -> app.transaction().executeWithoutResult(other -> app.dispatch(A.key("new"))))
                    .join();
        });

        app.awaitCount(JobStatus.COMPLETED, 2);
    }
}
