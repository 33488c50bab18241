package io.queuety.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.ObservationRegistry;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.internal.handler.JobListener;
import io.queuety.support.ScratchDatabase;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Code that only watches jobs changes none of them by throwing. */
abstract class ObserversContract extends Part {

    private static final String[] ONE_THREAD = {
        "worker.threads=1", "defaults.backoff=1ms", "handlers.c.transactional=true"
    };

    private static final List<Runnable> THROWS = List.of(
            () -> {
                throw new UnsupportedOperationException("a broken observer");
            },
            () -> {
                throw new NoClassDefFoundError("a broken observer");
            });

    enum Callback {
        DISPATCHED,
        RAN,
        START,
        SCOPE_OPENED,
        SCOPE_CLOSED,
        ERROR,
        STOP
    }

    ObserversContract(ScratchDatabase database) {
        super(database);
    }

    @ParameterizedTest
    @EnumSource(Callback.class)
    void anObserverThatThrowsFailsNoDispatchAndChangesNoJob(Callback callback) {
        App app = start(Observed.class, ONE_THREAD);
        BrokenObserver observer = app.context().getBean(BrokenObserver.class);
        Script.Act failIfTold = (payload, job) -> {
            if (payload.equals("fail")) {
                Script.FAIL.on(payload, job);
            }
        };
        app.script().on("a", failIfTold);
        app.script().on("c", failIfTold);

        for (Runnable thrower : THROWS) {
            CountDownLatch thrown = observer.breakAt(callback, thrower);
            for (String handler : List.of("a", "c")) {
                JobRequest request = JobRequest.of(handler, "");
                // A scope that a broken observer leaves open must not stay on the thread that other tests use.
                List<Long> ids = AnotherThread.call(() -> List.of(
                        app.dispatch(JobRequest.of(handler, "fail").maxAttempts(1)),
                        app.dispatch(1, request).get(0),
                        app.transaction().execute(transaction -> app.dispatch(request))));

                assertRanOnce(app, ids.get(0), JobStatus.FAILED, Outcome.FAILED);
                assertThat(app.job(ids.get(0)).error()).get().asString().contains("no luck");
                assertRanOnce(app, ids.get(1), JobStatus.COMPLETED, Outcome.COMPLETED);
                assertRanOnce(app, ids.get(2), JobStatus.COMPLETED, Outcome.COMPLETED);
            }
            soon().until(() -> thrown.getCount() == 0);
        }
        assertThat(app.script().calls()).extracting(Script.Call::id).hasSize(12).doesNotHaveDuplicates();
    }

    @Test
    void aCallbackThatThrowsAfterAHandlersCommitChangesNoJob() {
        App app = worker(with(ONE_THREAD, "handlers.c.rate-limit.max=9", "handlers.c.rate-limit.window=1h"));

        for (Runnable thrower : THROWS) {
            app.script()
                    .on(
                            "c",
                            (payload, job) -> TransactionSynchronizationManager.registerSynchronization(
                                    new TransactionSynchronization() {
                                        @Override
                                        public void afterCommit() {
                                            thrower.run();
                                        }
                                    }));
            long id = app.dispatch(C);
            app.awaitStatus(id, JobStatus.COMPLETED);
            // The only thread has got past the callback once it has run another job.
            app.awaitStatus(app.dispatch(B), JobStatus.COMPLETED);

            assertRanOnce(app, id, JobStatus.COMPLETED, Outcome.COMPLETED);
            assertThat(app.job(id).error()).isEmpty();
        }
        assertThat(app.limiter().status("c").used()).isEqualTo(THROWS.size());
    }

    private static void assertRanOnce(App app, long id, JobStatus status, Outcome outcome) {
        app.awaitStatus(id, status);
        assertThat(app.jobs().log(id)).extracting(LogEntry::outcome).containsExactly(outcome);
        assertThat(app.script().calls()).filteredOn(call -> call.id() == id).hasSize(1);
    }

    @Import({Script.class, BrokenObserver.class})
    static class Observed {

        @Bean
        ObservationRegistry observationRegistry(BrokenObserver observer) {
            ObservationRegistry registry = ObservationRegistry.create();
            registry.observationConfig().observationHandler(observer);
            return registry;
        }
    }

    static class BrokenObserver implements JobListener, ObservationHandler<Observation.Context> {

        private volatile Map<Callback, Runnable> faults = Map.of();

        /** Returns a latch that opens when the callback has been reached. */
        CountDownLatch breakAt(Callback callback, Runnable thrower) {
            CountDownLatch reached = new CountDownLatch(1);
            faults = Map.of(callback, () -> {
                reached.countDown();
                thrower.run();
            });
            return reached;
        }

        @Override
        public void dispatched(String handler, String queue, int jobs) {
            reach(Callback.DISPATCHED);
        }

        @Override
        public void ran(String handler, String queue, Outcome outcome, Duration waited, Duration took) {
            reach(Callback.RAN);
        }

        @Override
        public void onStart(Observation.Context context) {
            reach(Callback.START);
        }

        @Override
        public void onScopeOpened(Observation.Context context) {
            reach(Callback.SCOPE_OPENED);
        }

        @Override
        public void onScopeClosed(Observation.Context context) {
            reach(Callback.SCOPE_CLOSED);
        }

        @Override
        public void onError(Observation.Context context) {
            reach(Callback.ERROR);
        }

        @Override
        public void onStop(Observation.Context context) {
            reach(Callback.STOP);
        }

        @Override
        public boolean supportsContext(Observation.Context context) {
            return true;
        }

        private void reach(Callback callback) {
            faults.getOrDefault(callback, () -> {}).run();
        }
    }
}
