package io.queuety.internal.worker;

import static java.util.Objects.requireNonNull;

import io.queuety.NonRetryableException;
import io.queuety.Outcome;
import io.queuety.internal.completion.Completion;
import io.queuety.internal.encryption.MissingKeyException;
import io.queuety.internal.handler.Handler;
import io.queuety.internal.handler.Interceptors;
import io.queuety.internal.jobs.BatchAdditions;
import io.queuety.internal.lease.Lease;
import io.queuety.internal.payload.Payloads;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Ending;
import io.queuety.internal.store.Outage;
import io.queuety.internal.store.Store;
import java.time.Duration;
import java.util.Collection;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Reads a job's payload and calls its handler: inside the interceptors, and in a transaction if it is transactional. */
public final class HandlerCaller {

    private static final Logger log = LoggerFactory.getLogger(HandlerCaller.class);

    /** A handler's first calls load classes, so its first line may come well after it was called. */
    private static final long WARM_UP_NANOS = Duration.ofSeconds(1).toNanos();

    private static final long COLD_GRACE_NANOS = Duration.ofMillis(250).toNanos();

    /** Reads what the handler gets. That is done inside the interceptors, since it may need what they set up. */
    interface PayloadReader {
        @Nullable
        Object read();
    }

    private final Store store;
    private final Payloads payloads;
    private final LimitRegistry registry;
    private final Lease lease;
    private final Completion completion;
    private final Supplier<TransactionOperations> transactions;
    private final ThreadState threadState;
    private final Interceptors interceptors;
    private final Outage notesOutage = new Outage("store steps and progress");
    private final Map<String, Long> firstCalls = new ConcurrentHashMap<>();

    public HandlerCaller(
            Store store,
            Payloads payloads,
            LimitRegistry registry,
            Lease lease,
            Completion completion,
            Supplier<TransactionOperations> transactions,
            ThreadState threadState,
            Interceptors interceptors) {
        this.store = store;
        this.payloads = payloads;
        this.registry = registry;
        this.lease = lease;
        this.completion = completion;
        this.transactions = transactions;
        this.threadState = threadState;
        this.interceptors = interceptors;
    }

    /** Finds the transaction manager now, so that a fault in it fails start-up instead of the first job. */
    void prepare(Collection<Handler> handlers) {

        if (handlers.stream().anyMatch(handler -> handler.settings().transactional())) {
            try {
                requireNonNull(transactions.get());
            } catch (CannotCreateTransactionException e) {
                // Hibernate opens none without a tenant, which only a job's interceptors can give it.
                log.info(
                        "No transaction can be opened outside a job, so the first transactional job finds the transaction manager: {}",
                        e.getMostSpecificCause().toString());
            }
        }
    }

    RunNotes newNotes(RunningJob job) {
        return new RunNotes(store.aside(), payloads, notesOutage, job);
    }

    /** Fills in what came of the call. It throws what fails around the handler. */
    void call(RunningJob job, PayloadReader payload, HandlerCall call) {
        Claim claim = job.claim();
        Runnable restoreThread = threadState.save();
        try {
            if (interceptors.isEmpty()) {
                callHandler(job, payload, call);
            } else if (lease.covers(claim)) {
                new InterceptedCall(job, call, () -> callHandler(job, payload, call)).runIn(interceptors);
            }
        } finally {
            restoreThread.run();
        }
    }

    /** Gives a job its attributes, and returns its payload's JSON. */
    String open(RunningJob job) {
        Claim claim = job.claim();
        Claim.Content content = claim.content();
        String payload = content.payload() != null
                ? content.payload()
                : store.jobs()
                        .payload(claim.id())
                        .orElseThrow(() -> new NonRetryableException("Its row in queuety_jobs has been deleted."));
        try {
            if (content.attributes() != null) {
                job.setAttributes(payloads.keyring().decrypt("text of its attributes", content.attributes()));
            }
            return payloads.keyring().decrypt("payload", payload);
        } catch (MissingKeyException e) {
            // This worker has the key of the job's lane, and only a debounce can have put another in its place.
            throw claim.due().debounced()
                    ? e
                    : new NonRetryableException(
                            "Its row has been altered, and names another encryption key than it was stored with.");
        }
    }

    @Nullable
    Object read(RunningJob job, String json) {
        return payloads.read(json, job.target().payloadType());
    }

    private void callHandler(RunningJob job, PayloadReader reader, HandlerCall call) {
        Object payload = reader.read();
        if (job.settings().transactional()) {
            transactions.get().executeWithoutResult(transaction -> invokeAndComplete(job, payload, call, transaction));
        } else {
            invoke(job, payload, call);
        }
    }

    private void invokeAndComplete(
            RunningJob job, @Nullable Object payload, HandlerCall call, TransactionStatus transaction) {
        invoke(job, payload, call);
        boolean returned = job.started() && call.thrown == null && call.interruption == null;
        if (returned
                && completion.endInHandlersTransaction(
                        Ending.completed(job.claim(), job.record(Outcome.COMPLETED, call.finishedAt)))) {
            // The commit's own result, since a callback that throws after it looks like a failed commit.
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCompletion(int status) {
                    call.committed = status == STATUS_COMMITTED;
                }
            });
        } else {
            transaction.setRollbackOnly();
            // Its writes are undone, so it must not be recorded as completed.
            call.interruption = returned ? Outcome.LOST : call.interruption;
        }
    }

    private void invoke(RunningJob job, @Nullable Object payload, HandlerCall call) {
        long grace = grace(job.claim());
        // Last of all: a worker that was frozen must not start what others have since been given.
        if (!lease.covers(job.claim()) || !job.start(grace)) {
            return;
        }
        job.calls().enter(job.settings().timeout());
        BatchAdditions.enter(job.claim());
        try {
            job.target().invoker().invoke(payload, job);
        } catch (Throwable e) {
            call.thrown = e;
        } finally {
            BatchAdditions.leave();
        }
        call.finishedAt = System.nanoTime();
        call.interruption = job.finish();
        // After that, since it may store something, which an interrupt would fail.
        job.calls().leave();
    }

    private long grace(Claim claim) {
        long grace = registry.last().limitsOf(claim).startGraceNanos();
        boolean cold = System.nanoTime() - firstCalls.computeIfAbsent(claim.handler(), first -> System.nanoTime())
                < WARM_UP_NANOS;
        return cold ? Math.max(grace, COLD_GRACE_NANOS) : grace;
    }
}
