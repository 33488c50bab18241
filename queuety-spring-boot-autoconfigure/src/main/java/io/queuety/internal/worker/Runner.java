package io.queuety.internal.worker;

import io.micrometer.observation.Observation;
import io.queuety.JobStatus;
import io.queuety.Outcome;
import io.queuety.internal.admission.Engine;
import io.queuety.internal.admission.Wakeups;
import io.queuety.internal.handler.JobListener;
import io.queuety.internal.handler.Payloads;
import io.queuety.internal.handler.Telemetry;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Ending;
import io.queuety.internal.store.Outage;
import io.queuety.internal.store.Store;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;
import org.springframework.transaction.support.TransactionOperations;

/** Runs one claim on the calling thread, and says how it ends. */
public final class Runner {

    /** A handler's first calls load classes, so its first line may come well after it was called. */
    private static final long WARM_UP_NANOS = Duration.ofSeconds(1).toNanos();

    private static final long COLD_GRACE_NANOS = Duration.ofMillis(250).toNanos();

    /** What running a job needs beside admission's engine. */
    public record Tools(
            Payloads payloads, Telemetry telemetry, Wakeups wakeups, Supplier<TransactionOperations> transactions) {}

    /** How a claim ends, and whether that is already stored. */
    record Result(Ending ending, boolean stored) {}

    private final Engine engine;
    private final Store store;
    private final Tools tools;
    private final Verdicts verdicts;
    private final Outage outage = new Outage("start jobs");
    private final Map<String, Long> firstCalls = new ConcurrentHashMap<>();

    Runner(Engine engine, Tools tools, Runnable beforePause) {
        this.engine = engine;
        this.store = engine.store();
        this.tools = tools;
        this.verdicts = new Verdicts(new Deferrals(engine, tools.wakeups(), beforePause));
    }

    Result run(Run run) {
        Claim claim = run.claim();
        Observation observation = tools.telemetry().run(claim);
        try (Observation.Scope scope = observation.openScope();
                MDC.MDCCloseable job = MDC.putCloseable("queuety.job", Long.toString(claim.id()));
                MDC.MDCCloseable handler = MDC.putCloseable("queuety.handler", claim.handler());
                MDC.MDCCloseable attempt = MDC.putCloseable("queuety.attempt", Integer.toString(claim.attempt()))) {
            Result result = new Call(run, observation).make();
            announce(run, result.ending().run());
            return result;
        } finally {
            observation.stop();
        }
    }

    private void announce(Run run, Ending.@Nullable Ran ran) {
        if (ran == null) {
            return;
        }
        Claim claim = run.claim();
        for (JobListener listener : tools.telemetry().listeners()) {
            listener.ran(
                    claim.handler(),
                    claim.queue().isEmpty() ? run.settings().queue() : claim.queue(),
                    ran.outcome(),
                    Micros.duration(Math.max(0, claim.claimedAt() - claim.runAt()))
                            .plusNanos(ran.started() - run.claimedAt()),
                    Duration.ofNanos(ran.finished() - ran.started()));
        }
    }

    private long grace(String handler) {
        long grace = engine.catalogs().last().traits(handler).startGraceNanos();
        boolean cold =
                System.nanoTime() - firstCalls.computeIfAbsent(handler, first -> System.nanoTime()) < WARM_UP_NANOS;
        return cold ? Math.max(grace, COLD_GRACE_NANOS) : grace;
    }

    /** One call of a handler, and what came of it. */
    private final class Call {

        private final Run run;
        private final Claim claim;
        private final Observation observation;
        private @Nullable Throwable thrown;
        private @Nullable Outcome interruption;
        private long finishedAt;
        private boolean stored;

        Call(Run run, Observation observation) {
            this.run = run;
            this.claim = run.claim();
            this.observation = observation;
        }

        Result make() {
            try {
                if (prepared()) {
                    Object payload =
                            tools.payloads().read(payload(), run.handler().payloadType());
                    if (run.settings().transactional()) {
                        invokeInTransaction(payload);
                    } else {
                        invoke(payload);
                    }
                }
                return new Result(verdict(), stored);
            } catch (RuntimeException | Error e) {
                return new Result(verdictOnOwnFailure(e), false);
            } finally {
                run.finish();
            }
        }

        private boolean prepared() {
            // A job that is back may be what killed its last worker, so this time a crash must cost it an attempt.
            if (!engine.lease().covers(claim)
                    || (claim.prefetched()
                            && claim.token() > 1
                            && !store.endings().stakeAttempt(claim, true))) {
                return false;
            }
            if (claim.unique()) {
                store.dispatches().releaseUnique(claim.id());
            }
            return true;
        }

        private String payload() {
            return claim.payload() != null
                    ? claim.payload()
                    : store.jobs().payload(claim.id()).orElse("null");
        }

        private void invoke(@Nullable Object payload) {
            long grace = grace(claim.handler());
            // Last of all: a worker that was frozen must not start what others have since been given.
            if (!engine.lease().covers(claim) || !run.start(grace)) {
                return;
            }
            try {
                run.handler().invoker().invoke(payload, run);
            } catch (Throwable e) {
                thrown = e;
            }
            finishedAt = System.nanoTime();
            interruption = run.finish();
        }

        private void invokeInTransaction(@Nullable Object payload) {
            tools.transactions().get().executeWithoutResult(transaction -> {
                invoke(payload);
                stored = run.started()
                        && thrown == null
                        && interruption == null
                        && store.endings().endJoining(completed());
                if (!stored) {
                    transaction.setRollbackOnly();
                    // Its writes are undone, so it must not be recorded as completed.
                    interruption = interruption == null && thrown == null ? Outcome.LOST : interruption;
                }
            });
        }

        private Ending verdict() {
            if (!run.started()) {
                return Ending.unstarted(claim);
            }
            outage.succeeded();
            if (thrown != null) {
                observation.error(thrown);
            }
            if (interruption != null) {
                return verdicts.interrupted(run, finishedAt, interruption);
            }
            return thrown != null ? verdicts.thrown(run, finishedAt, thrown) : completed();
        }

        /** Takes what was thrown outside the handler: by the database, the transaction, or reading the payload. */
        private Ending verdictOnOwnFailure(Throwable failure) {
            run.finish();
            if (run.started()) {
                return thrown != null ? verdict() : verdicts.uncommitted(run, finishedAt, failure);
            }
            if (failure instanceof DataAccessException || failure instanceof TransactionException) {
                return new Ending(claim, JobStatus.PENDING, false, Micros.of(outage.failed(failure)), null);
            }
            observation.error(failure);
            return verdicts.thrown(run, System.nanoTime(), failure);
        }

        private Ending completed() {
            return new Ending(
                    claim, JobStatus.COMPLETED, true, Ending.KEEP_DUE, run.ran(Outcome.COMPLETED, finishedAt, null));
        }
    }
}
