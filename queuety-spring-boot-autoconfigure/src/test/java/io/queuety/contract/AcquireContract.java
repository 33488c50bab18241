package io.queuety.contract;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.Permit;
import io.queuety.PermitRefusedException;
import io.queuety.PermitRequest;
import io.queuety.support.ScratchDatabase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Callers that wait for a permit. */
abstract class AcquireContract extends Part {

    private static final PermitRequest API = PermitRequest.of("api");

    AcquireContract(ScratchDatabase database) {
        super(database);
    }

    @Test
    void roomThatIsKnownToComeTooLateIsRefusedAtOnceAndDefersAJob() {
        App app = manual("limits.api.max=1", "limits.api.window=1h");
        PermitRequest patient = API.maxWait(ofMinutes(50));
        app.limiter().acquire(patient).close();

        assertThatExceptionOfType(PermitRefusedException.class)
                .isThrownBy(() -> app.limiter().acquire(patient))
                .withMessageContaining("'api'")
                .satisfies(refused -> assertThat(refused.retryAfter()).isBetween(ofMinutes(59), HOUR));

        app.script().on("a", (payload, job) -> app.limiter().acquire(patient).close());
        long id = app.dispatch(A.maxAttempts(1));
        assertThat(app.drain()).extracting(LogEntry::outcome).containsExactly(Outcome.DEFERRED);
        assertThat(app.limiter().status("a").paused()).isFalse();
        app.after(HOUR);
        assertThat(app.job(id).status()).isEqualTo(JobStatus.COMPLETED);
    }

    @Test
    void callersAreServedInOrderAndAnInterruptOrTheTimeEndsAWait() throws Exception {
        App app = manual("limits.api.concurrency=1");
        Queue<String> served = new ConcurrentLinkedQueue<>();
        Permit blocking = app.limiter().acquire(API);
        assertThatExceptionOfType(PermitRefusedException.class)
                .isThrownBy(() -> app.limiter().acquire(API.maxWait(ofMillis(100))));
        List<Thread> callers = new ArrayList<>();
        for (String name : List.of("first", "interrupted", "second", "third")) {
            Thread caller = new Thread(() -> {
                try (Permit permit = app.limiter().acquire(API.maxWait(HOUR))) {
                    served.add(name);
                } catch (PermitRefusedException e) {
                    served.add(name + " " + Thread.currentThread().isInterrupted());
                }
            });
            callers.add(caller);
            caller.start();
            soon().until(() -> caller.getState() == Thread.State.TIMED_WAITING);
        }

        callers.get(1).interrupt();
        callers.get(1).join();
        blocking.close();

        soon().untilAsserted(() -> assertThat(served).containsExactly("interrupted true", "first", "second", "third"));
    }

    @Test
    void aBacklogInAnotherProcessStarvesNoCallerAndTheBoundHoldsOverBoth() {
        App worker = worker("limits.api.max=25", "limits.api.window=1s", "handlers.a.limits=api");
        worker.dispatch(2_000, A);
        soon().until(() -> worker.script().calls().size() >= 25);
        App web = client();
        Queue<Long> calls = new ConcurrentLinkedQueue<>();

        inParallel(50, () -> {
            try (Permit permit = web.limiter().acquire(API)) {
                calls.add(System.nanoTime());
            }
        });

        int jobs = worker.script().calls().size();
        soon().until(() -> worker.script().calls().size() > jobs);
        List<Long> all = Stream.concat(
                        calls.stream(), worker.script().calls().stream().map(Script.Call::at))
                .sorted()
                .toList();
        assertThat(calls).hasSize(50);
        assertThat(IntStream.range(25, all.size()).mapToLong(i -> all.get(i) - all.get(i - 25)))
                .allMatch(span -> span >= ofSeconds(1).toNanos());
    }

    @Test
    void jobsAndOtherCallersLeaveAWaitingCallerItsRoom() throws Exception {
        App app = manual(
                "limits.api.max=10", "limits.api.window=1h", "limits.api.weighted=true", "handlers.a.limits=api");
        app.limiter().tryAcquire("api", 5).close();
        CompletableFuture<Permit> large = CompletableFuture.supplyAsync(
                () -> app.limiter().acquire(API.cost(8).maxWait(Duration.ofHours(2))),
                work -> new Thread(work).start());
        soon().until(() -> app.jdbc().queryForObject("SELECT COUNT(*) FROM queuety_keys", Long.class) > 0);
        app.dispatch(5, A);

        assertThat(app.drain()).isEmpty();
        assertThat(app.limiter().tryAcquire("api").granted()).isFalse();
        app.tester().advance(HOUR);
        large.get().close();

        assertThat(app.drain()).hasSize(2);
    }
}
