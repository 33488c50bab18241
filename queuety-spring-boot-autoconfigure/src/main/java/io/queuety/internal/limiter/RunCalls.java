package io.queuety.internal.limiter;

import io.queuety.internal.completion.RefusedCall;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Ledger;
import io.queuety.internal.limit.Prices;
import io.queuety.internal.provider.Rebuff;
import io.queuety.internal.provider.Tokens;
import io.queuety.internal.registry.HandlerLimits;
import io.queuety.internal.store.Admission;
import io.queuety.internal.store.Claim;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** The HTTP calls of one run or permit: what it has set aside for them, what they have used, and how the last was refused. */
public final class RunCalls {

    /** An HTTP client's interceptor has no other way to learn of the run that calls it. */
    private static final ThreadLocal<RunCalls> OF_JOB = new ThreadLocal<>();

    private static final ThreadLocal<RunCalls> OF_PERMIT = new ThreadLocal<>();

    private final Calls shared;
    private final Demand demand;
    private final RunReports reports;
    private final List<Claim> jobs;

    /** When the last call on the run's own place in each limit ended. */
    private final Map<String, Long> lastCalls = new HashMap<>(0);

    private Map<String, Long> firstTook = Map.of();
    private @Nullable Tokens used;

    private boolean roomSetAside = true;
    private int callsUnderWay;
    private boolean lent;
    private @Nullable String token;
    private long enteredAt;
    private volatile OptionalLong deadline = OptionalLong.empty();
    private volatile @Nullable Refusal refusal;
    private volatile @Nullable RunCalls outerPermit;
    private volatile boolean ended;
    private volatile boolean lastCallFailed;

    /** Takes no jobs for a permit. */
    RunCalls(Calls shared, Demand demand, RunReports reports, List<Claim> jobs) {
        this.shared = shared;
        this.demand = demand;
        this.reports = reports;
        this.jobs = jobs;
    }

    static Optional<RunCalls> jobOfThread() {
        return Optional.ofNullable(OF_JOB.get());
    }

    static Optional<RunCalls> permitOfThread() {
        return Optional.ofNullable(OF_PERMIT.get()).filter(permit -> !permit.ended);
    }

    public RunReports reports() {
        return reports;
    }

    /** Makes this thread's calls those of this job's run. They stop waiting a little before its time-out. */
    public void enter(Duration timeout) {
        enteredAt = System.nanoTime();
        deadline = OptionalLong.of(enteredAt + timeout.toNanos() / 10 * 9);
        OF_JOB.set(this);
        shared.onEnter(this);
    }

    public void leave() {
        OF_JOB.remove();
        OF_PERMIT.remove();
        end();
    }

    /** Forgets the token of a run whose handler may never have been called. */
    public synchronized void forget() {
        ended = true;
        shared.onEnd(this, token);
    }

    public synchronized String token() {
        if (token == null) {
            token = UUID.randomUUID().toString();
            if (!ended) {
                shared.name(token, this);
            }
        }
        return token;
    }

    /** Returns what it means for the job that a provider has refused the call which this error stems from. */
    public Optional<RefusedCall> refusedCall(Throwable thrown) {
        // A handler may go on after a request that could never succeed, and fail for another reason.
        return Optional.ofNullable(refusal)
                .filter(own -> own.rebuff().kind() != Rebuff.Kind.HOPELESS
                        || own.rebuff().caused(thrown))
                .or(() -> shared.refusalOnAnotherThread(limits().metered(), enteredAt, thrown))
                .map(refused -> refused.forJobUnder(limits().names()));
    }

    /** Returns whether its last call has failed as it does when the provider is down. */
    public boolean lastCallFailed() {
        return lastCallFailed;
    }

    /** Makes this thread's calls those of this permit, until it ends. */
    void enterAsPermit() {
        RunCalls outer = permitOfThread().orElse(null);
        if (outer != null) {
            // A thread may open any number of permits, and remembers the last two.
            outer.outerPermit = null;
        }
        outerPermit = outer;
        OF_PERMIT.set(this);
        shared.onEnter(this);
    }

    void leaveThread() {
        if (equals(OF_PERMIT.get())) {
            Optional.ofNullable(outerPermit).ifPresentOrElse(OF_PERMIT::set, OF_PERMIT::remove);
        }
    }

    /** Reports what its calls have used, and gives back what was set aside for a call that it has not made. */
    void end() {
        boolean called;
        synchronized (this) {
            forget();
            if (!limits().estimated() && used == null) {
                return;
            }
            called = !roomSetAside;
            roomSetAside = false;
            if (used != null) {
                reports.reportMetered(used, true);
            } else if (limits().pricesCalls()) {
                reports.presumeFree();
            }
        }
        if (called) {
            shared.permits().awaitEndedCalls();
        }
        shared.payRest(this);
        Map<String, Long> learned = new HashMap<>(firstTook);
        reports.realMoney().ifPresent(micros -> learned.put(Prices.MICROS, Math.max(1, micros)));
        shared.books().afterRun(demand, reports, jobs, called, learned);
    }

    Calls shared() {
        return shared;
    }

    Demand demand() {
        return demand;
    }

    int deferrals() {
        return jobs.isEmpty() ? 0 : jobs.get(0).attempts().deferrals();
    }

    List<Claim> jobs() {
        return jobs;
    }

    HandlerLimits limits() {
        return shared.limits().limitsOf(demand);
    }

    /** Returns the {@link System#nanoTime()} at which its calls stop waiting, if it has a time-out. */
    OptionalLong deadline() {
        return deadline;
    }

    /** Returns the room that it was admitted with in its providers' quotas, the first time that it is asked. */
    synchronized List<Admission> takeRoomSetAside() {
        Admission room = reports.admission().in(shared.limits()::countsCalls);
        boolean had = roomSetAside && !room.ledgers().isEmpty();
        roomSetAside = false;
        return had ? List.of(room) : List.of();
    }

    /** Returns the money that it was admitted with, the first time that a call with a price asks.  */
    synchronized Optional<Admission> takeMoneySetAside() {
        if (!reports.payByCalls()) {
            return Optional.empty();
        }

        return Optional.of(reports.admission().in(Ledger::isMoney))
                .filter(money -> !money.ledgers().isEmpty());
    }

    synchronized boolean hasRoomSetAside() {
        return roomSetAside;
    }

    /** Notes one of its own calls, unless that must wait for the end of a call which it has lent its place to. */
    synchronized boolean beginCall(boolean oneAtATime) {
        boolean free = !(lent && oneAtATime);
        callsUnderWay += free ? 1 : 0;
        return free;
    }

    /** Lends its place to a call that belongs to no run, unless it has a call under way. */
    synchronized boolean lend() {
        boolean free = !ended && !lent && callsUnderWay == 0;
        lent |= free;
        return free;
    }

    synchronized void endCall(boolean borrowed, Set<String> onOwnPlaceIn) {
        lent &= !borrowed;
        callsUnderWay -= borrowed ? 0 : 1;
        onOwnPlaceIn.forEach(name -> lastCalls.put(name, System.nanoTime()));
    }

    /** Returns when the last call on its own place in a limit ended. */
    synchronized Optional<Long> lastCall(String name) {
        return Optional.ofNullable(lastCalls.get(name));
    }

    /** Keeps the place from a second call on another thread. */
    synchronized void useOwnPlace(Set<String> names) {
        names.forEach(name -> lastCalls.put(name, System.nanoTime()));
    }

    /** Takes what a call has taken from its provider's quota, from which the handler's estimate is learned. */
    synchronized void took(Map<String, Long> amounts) {
        firstTook = firstTook.isEmpty() ? amounts : firstTook;
    }

    synchronized void used(Tokens tokens) {
        if (!ended) {
            used = used == null ? tokens : used.plus(tokens);
            reports.reportMetered(used, false);
        }
    }

    /** Takes how its last call was refused, or null if it was not. */
    void refused(@Nullable Refusal last) {
        refusal = last;
    }

    void answered(boolean failed) {
        lastCallFailed = failed;
    }
}
