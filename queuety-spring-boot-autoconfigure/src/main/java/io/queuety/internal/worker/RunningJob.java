package io.queuety.internal.worker;

import io.queuety.JobContext;
import io.queuety.Outcome;
import io.queuety.internal.handler.Handler;
import io.queuety.internal.handler.HandlerSettings;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limiter.RunCalls;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.RunRecord;
import java.time.Duration;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** One claim in this process, from waiting for a thread to its handler's return. Instants are {@link System#nanoTime()}. */
final class RunningJob implements JobContext {

    private final Claim claim;
    private final Handler handler;
    private final long claimedAt;
    private final RunCalls calls;
    private volatile long startedAt;
    private volatile long grace;
    private volatile boolean started;
    private boolean taken;
    private @Nullable Thread thread;
    private @Nullable Outcome interruption;
    private long interruptedAt;

    RunningJob(Claim claim, Handler handler, RunCalls calls, long claimedAt) {
        this.claim = claim;
        this.handler = handler;
        this.claimedAt = claimedAt;
        this.calls = calls;
    }

    @Override
    public long id() {
        return claim.id();
    }

    @Override
    public int attempt() {
        return claim.attempt();
    }

    @Override
    public boolean isLastAttempt() {
        return claim.isLastAttempt(settings().maxAttempts());
    }

    @Override
    public Optional<String> key() {
        return claim.key().isEmpty() ? Optional.empty() : Optional.of(claim.key());
    }

    @Override
    public void reportCost(long cost) {
        calls.reports().reportCost(cost().with(cost));
    }

    @Override
    public void reportCost(String unit, long cost) {
        calls.reports().reportCost(cost().with(unit, cost));
    }

    @Override
    public void reportHeaders(Function<String, @Nullable String> headers) {
        calls.reports().reportHeaders(headers);
    }

    @Override
    public void reportRemaining(String limit, long remaining, Duration resetIn) {
        calls.reports().reportRemaining(limit, remaining, resetIn);
    }

    RunCalls calls() {
        return calls;
    }

    Claim claim() {
        return claim;
    }

    Handler handler() {
        return handler;
    }

    HandlerSettings settings() {
        return handler.settings();
    }

    long claimedAt() {
        return claimedAt;
    }

    Cost cost() {
        return calls.reports().cost();
    }

    boolean started() {
        return started;
    }

    long startedAt() {
        return startedAt;
    }

    /** Returns when the handler is surely under way, a moment after it was called. */
    long underWayAt() {
        return startedAt + grace;
    }

    /** Gives the run to this thread, unless it was withdrawn. */
    synchronized boolean take() {
        if (!withdraw()) {
            return false;
        }
        thread = Thread.currentThread();
        return true;
    }

    /** Keeps every thread from taking the run, unless one has. */
    synchronized boolean withdraw() {
        boolean free = !taken;
        taken = true;
        return free;
    }

    /** Notes that the handler is called now, unless the run has been interrupted. */
    synchronized boolean start(long grace) {
        if (interruption == null) {
            this.grace = grace;
            startedAt = System.nanoTime();
            started = true;
        }
        return started;
    }

    synchronized void interrupt(Outcome why) {
        if (thread != null && interruption == null) {
            interruption = why;
            interruptedAt = System.nanoTime();
            thread.interrupt();
        }
    }

    synchronized boolean ignoresInterrupt(long now, long patience) {
        return thread != null && interruption != null && now - interruptedAt > patience;
    }

    /** Puts the run beyond interrupts, which would hit what its thread does next. Returns why it was interrupted, if it was. */
    synchronized @Nullable Outcome finish() {
        thread = null;
        Thread.interrupted();
        return interruption;
    }

    RunRecord record(Outcome outcome, long finishedAt) {
        long from = started ? startedAt : finishedAt;
        return new RunRecord(outcome, from, from + Math.min(grace, finishedAt - from), finishedAt, cost());
    }
}
