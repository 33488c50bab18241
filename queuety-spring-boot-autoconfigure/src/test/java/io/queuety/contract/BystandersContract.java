package io.queuety.contract;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.CountFrom;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Permit;
import io.queuety.support.ScratchDatabase;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Held jobs, long runs and refused callers neither stop other jobs nor spoil their count. */
@Tag("slow")
abstract class BystandersContract extends Part {

    /** Several times as many lanes as one round looks at. */
    private static final int HELD = 450;

    BystandersContract(ScratchDatabase database) {
        super(database);
    }

    /** Returns jobs that each carry another limit, all of which one run fills. */
    static List<JobRequest> carryingDifferentLimits(int count) {
        return IntStream.range(0, count)
                .mapToObj(i -> A.rateLimit(1, HOUR.plusSeconds(i)))
                .toList();
    }

    @Test
    void aSleepingWorkerStartsWhatHasRoomAmongHeldCarriedLimits() {
        holdCarriedLimits();
        App app = worker("worker.sleep=1h");

        for (int round = 1; round <= 2; round++) {
            app.queuety().dispatchAll(withRoom(round));
            app.awaitCount(JobStatus.COMPLETED, 1 + 12L * round);
        }

        assertThat(app.script().payloads()).hasSize(24).containsOnly("room");
    }

    @Test
    void aWorkerThatRunsOnceStartsWhatHasRoomAmongHeldCarriedLimits() {
        App client = holdCarriedLimits();
        client.queuety().dispatchAll(withRoom(1));

        App app = worker("worker.once=true");

        soon().until(() -> !app.context().isActive());
        assertThat(client.count(JobStatus.COMPLETED)).isEqualTo(1 + 12);
        assertThat(client.count(JobStatus.PENDING)).isEqualTo(HELD);
    }

    @Test
    void aDrainStartsWhatHasRoomAmongHeldCarriedLimits() {
        App app = holdCarriedLimits();

        for (int round = 1; round <= 2; round++) {
            List<Long> ids = app.queuety().dispatchAll(withRoom(round));
            assertThat(AnotherThread.call(app::drain))
                    .extracting(LogEntry::jobId)
                    .containsExactlyInAnyOrderElementsOf(ids);
        }
    }

    @ParameterizedTest
    @EnumSource(CountFrom.class)
    void aLimitStaysExactWhileLongRunsEndAmongShortOnes(CountFrom countFrom) {
        App app = worker(
                "handlers.a.rate-limit.max=800",
                "handlers.a.rate-limit.window=1h",
                "handlers.a.rate-limit.count-from=" + countFrom);
        List<CountDownLatch> releases =
                Stream.generate(() -> new CountDownLatch(1)).limit(3).toList();
        app.script().on("a", (payload, job) -> {
            if (!payload.isEmpty()) {
                releases.get(Integer.parseInt(payload)).await();
            }
        });
        List<Long> longRuns = new ArrayList<>();
        for (int i = 0; i < releases.size(); i++) {
            longRuns.add(app.dispatch(JobRequest.of("a", String.valueOf(i))));
            runShortOnes(app, 150, 151 * (i + 1));
        }

        // Neither in the order of their starts, nor in its reverse.
        int started = 453;
        for (int i : List.of(1, 0, 2)) {
            releases.get(i).countDown();
            app.awaitStatus(longRuns.get(i), JobStatus.COMPLETED);
            started += 100;
            runShortOnes(app, 100, started);
        }
        app.dispatch(100, A);

        app.awaitCount(JobStatus.COMPLETED, 800);
        app.awaitStatus(app.dispatch(B), JobStatus.COMPLETED);
        assertThat(app.script().calls("a").size()).isEqualTo(800);
        assertThat(app.limiter().status("a").used()).isEqualTo(800);
    }

    @ParameterizedTest(name = "per key: {0}")
    @ValueSource(booleans = {false, true})
    void aRepeatedRefusalDoesNotWaitForTheLimitsLock(boolean perKey) {
        App app = manual(
                "handlers.a.rate-limit.max=1",
                "handlers.a.rate-limit.window=1h",
                "handlers.a.rate-limit.per-key=" + perKey);
        app.dispatch(A.key("full"));
        app.drain();
        assertThat(app.limiter().tryAcquire("a", "full").granted()).isFalse();

        try (OpenTransaction lock = OpenTransaction.in(
                app, () -> app.jdbc().queryForList("SELECT name FROM queuety_limits WHERE name = 'a' FOR UPDATE"))) {
            for (int i = 0; i < 3; i++) {
                Permit refused = AnotherThread.call(() -> app.limiter().tryAcquire("a", "full"));

                assertThat(refused.granted()).isFalse();
                assertThat(refused.retryAfter()).isBetween(ofMinutes(55), HOUR);
            }
        }
    }

    private App holdCarriedLimits() {
        App app = manual();
        app.dispatch(A);
        app.drain();
        app.queuety().dispatchAll(carryingDifferentLimits(HELD));
        return app;
    }

    /** Returns two unlimited jobs, and ten that each carry a new limit with room. */
    private static List<JobRequest> withRoom(int round) {
        JobRequest request = JobRequest.of("a", "room");
        return Stream.concat(
                        IntStream.range(0, 10).mapToObj(i -> request.rateLimit(100L * round + i, HOUR)),
                        Stream.of(request, JobRequest.of("b", "room")))
                .toList();
    }

    private static void runShortOnes(App app, int count, int startedInAll) {
        app.dispatch(count, A);
        app.awaitCalls("a", startedInAll);
        assertThat(app.limiter().status("a").used()).isEqualTo(startedInAll);
    }
}
