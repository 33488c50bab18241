package io.queuety.contract;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Permit;
import io.queuety.Priority;
import io.queuety.support.ScratchDatabase;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Limits that handlers share, weights, pace, reserve and concurrency. */
abstract class SharedLimitsContract extends Part {

    private static final String[] API = {
        "limits.api.max=10", "limits.api.window=1h", "handlers.a.limits=api", "handlers.b.limits=api"
    };

    SharedLimitsContract(ScratchDatabase database) {
        super(database);
    }

    @Test
    void priorityComesFirstAndThenHandlersTakeTurns() {
        App app = manual(API);
        app.dispatch(20, A);
        app.dispatch(20, B);
        app.dispatch(2, B.priority(Priority.HIGH));

        assertThat(app.drain())
                .extracting(LogEntry::handler)
                .containsExactly("b", "b", "a", "b", "a", "b", "a", "b", "a", "b");
        assertThat(List.of("api", "a", "b")).allMatch(app.limiter()::isLimited);
    }

    @Test
    void aJobTakesFromAllOfItsLimitsOrNone() {
        App app = manual(with(API, "limits.daily.max=2", "limits.daily.window=1d", "handlers.a.limits=api,daily"));
        app.dispatch(9, A);
        assertThat(app.drain()).hasSize(2);
        assertThat(app.limiter().status("api").used()).isEqualTo(2);

        app.dispatch(20, B);

        assertThat(app.drain()).extracting(LogEntry::handler).hasSize(8).containsOnly("b");
        assertThat(app.limiter().timeUntilAvailable("a")).isGreaterThan(Duration.ofHours(23));
    }

    @Test
    void workersHoldLimitsThatAreNamedInOppositeOrders() {
        String[] limits = {
            "limits.x.max=150",
            "limits.x.window=1h",
            "limits.y.max=1000",
            "limits.y.window=1h",
            "handlers.a.limits=x,y",
            "handlers.b.limits=y,x"
        };
        App one = worker(limits);
        App two = worker(limits);

        CompletableFuture.allOf(
                        CompletableFuture.runAsync(() -> one.dispatch(100, A)),
                        CompletableFuture.runAsync(() -> two.dispatch(100, B)))
                .join();

        one.awaitCount(JobStatus.COMPLETED, 150);
        one.awaitStatus(one.dispatch(C), JobStatus.COMPLETED);
        assertThat(one.count(JobStatus.PENDING)).isEqualTo(50);
    }

    @Test
    void costsAreSummedAndAReportReplacesTheEstimate() {
        App app = manual(with(API, "limits.api.weighted=true"));
        app.script().on("a", (payload, job) -> job.reportCost(2));
        app.dispatch(9, A.cost(4));

        assertThat(app.drain()).extracting(LogEntry::cost).containsExactly(2L, 2L, 2L, 2L);
        assertThat(app.limiter().status("api").used()).isEqualTo(8);
    }

    @Test
    void aReportCountsWhileItsJobStillRuns() {
        App app = worker(with(API, "limits.api.weighted=true", "worker.sleep=1h"));
        app.script().on("a", (payload, job) -> {
            job.reportCost(1);
            new CountDownLatch(1).await();
        });

        app.dispatch(2, A.cost(9));

        app.awaitCalls("a", 2);
        soon().untilAsserted(
                        () -> assertThat(app.limiter().status("api").used()).isEqualTo(2));
    }

    @Test
    void smallJobsDoNotStarveALargeOne() {
        App app = manual(with(API, "limits.api.weighted=true"));
        app.dispatch(5, A);
        app.drain();
        app.tester().advance(ofMinutes(30));
        long large = app.dispatch(B.cost(10));
        app.dispatch(50, A);

        assertThat(app.drain()).isEmpty();
        assertThat(app.after(ofMinutes(30))).extracting(LogEntry::jobId).containsExactly(large);
        assertThat(app.after(HOUR)).hasSize(10);
    }

    @Test
    void aCostAboveTheDeclaredMaxFailsThatJobAndOneAboveARegisteredMaxWaits() {
        App app = manual(with(API, "limits.api.weighted=true"));
        app.limiter().register("api", 5, HOUR);
        List<Long> ids = app.queuety().dispatchAll(List.of(A.cost(11), A.cost(6), A.cost(1)));

        assertThat(app.drain()).extracting(LogEntry::jobId).containsExactly(ids.get(2));
        assertThat(app.job(ids.get(0)).status()).isEqualTo(JobStatus.FAILED);
        assertThat(app.job(ids.get(0)).error().orElseThrow()).contains("11", "10", "'api'");
        app.limiter().unregister("api");
        assertThat(app.after(ofMinutes(1))).extracting(LogEntry::jobId).containsExactly(ids.get(1));
    }

    @Test
    void pacedStartsAreSpreadOverTheWindow() {
        App app = manual(with(API, "limits.api.paced=true", "limits.api.weighted=true"));
        app.queuety().dispatchAll(List.of(A, A.cost(5), A));

        assertThat(app.drain()).hasSize(1);
        assertThat(app.after(ofMinutes(5))).isEmpty();
        assertThat(app.after(ofMinutes(1))).hasSize(1);
        assertThat(app.after(ofMinutes(29))).isEmpty();
        assertThat(app.after(ofMinutes(1))).hasSize(1);
    }

    @Test
    void theReserveIsOnlyForHighPrioritiesAndPermits() {
        App app = manual(with(API, "limits.api.reserve=3"));
        app.dispatch(20, A);
        assertThat(app.drain()).hasSize(7);

        try (Permit permit = app.limiter().tryAcquire("api")) {
            assertThat(permit.granted()).isTrue();
        }
        app.dispatch(5, B.priority(Priority.HIGH));
        assertThat(app.drain()).extracting(LogEntry::handler).containsExactly("b", "b");
    }

    @Test
    void concurrencyHoldsAcrossWorkers() {
        String[] limits = {"limits.pool.concurrency=3", "handlers.a.limits=pool", "handlers.b.limits=pool"};
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        CountDownLatch full = new CountDownLatch(3);
        List<App> apps = List.of(worker(limits), worker(limits));
        for (App app : apps) {
            for (String handler : List.of("a", "b")) {
                app.script().on(handler, (payload, job) -> {
                    most.accumulateAndGet(running.incrementAndGet(), Math::max);
                    full.countDown();
                    full.await();
                    Thread.sleep(5);
                    running.decrementAndGet();
                });
            }
        }

        apps.get(0).dispatch(30, A);
        apps.get(1).dispatch(30, B);

        apps.get(0).awaitCount(JobStatus.COMPLETED, 60);
        assertThat(most).hasValue(3);
    }
}
