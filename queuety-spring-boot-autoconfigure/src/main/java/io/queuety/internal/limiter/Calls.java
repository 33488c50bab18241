package io.queuety.internal.limiter;

import io.queuety.Outcome;
import io.queuety.Permit;
import io.queuety.PermitRequest;
import io.queuety.internal.completion.ProviderPauses;
import io.queuety.internal.lease.Lease;
import io.queuety.internal.limit.Bill;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Keys;
import io.queuety.internal.limit.Prices;
import io.queuety.internal.provider.Calibration;
import io.queuety.internal.provider.Prompt;
import io.queuety.internal.provider.ProviderRequest;
import io.queuety.internal.provider.Tokens;
import io.queuety.internal.registry.HandlerLimits;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Claim;
import java.util.ArrayDeque;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;

/** This process's HTTP calls, and the runs and permits that they may belong to. */
public final class Calls {

    private static final int MOST_REFUSALS = 200;
    private static final int MOST_CALIBRATIONS = 1_000;

    private final Permits permits;
    private final ProviderReports reports;
    private final ProviderPauses pauses;
    private final ProviderBooks books;
    private final Lease lease;

    private final Map<String, RunCalls> named = new ConcurrentHashMap<>();

    /** The runs and permits under a provider, which may lend their room to a call that belongs to none. */
    private final Set<RunCalls> lenders = ConcurrentHashMap.newKeySet();

    /** The last refusals of calls that belong to no run. */
    private final Deque<Refusal> refusals = new ArrayDeque<>();

    private final Map<List<?>, Calibration> calibrations = new ConcurrentHashMap<>();

    public Calls(Permits permits, ProviderReports reports, ProviderPauses pauses, ProviderBooks books, Lease lease) {
        this.permits = permits;
        this.reports = reports;
        this.pauses = pauses;
        this.books = books;
        this.lease = lease;
    }

    static Optional<Calls> ofThread() {
        return RunCalls.jobOfThread().or(RunCalls::permitOfThread).map(RunCalls::shared);
    }

    public RunCalls ofRun(Claim claim) {
        return new RunCalls(
                this,
                claim.demand(),
                new RunReports(
                        reports, claim.admission(), limits().limitsOf(claim).names(), true),
                claim.jobs());
    }

    Permit ofPermit(Grant grant) {
        RunCalls calls = new RunCalls(this, grant.ask().demand(), grant.reports(), List.of());
        GrantedPermit permit = new GrantedPermit(grant, calls);
        grant.heldBy(permit, () -> {
            calls.leaveThread();
            calls.end();
        });
        calls.enterAsPermit();
        return permit;
    }

    /** Waits for room. Takes what to do when the call has ended. */
    ProviderCall begin(PermitRequest interceptors, ProviderRequest request, Runnable onEnd) {
        Demand ofNobody = new Demand(interceptors.name(), Keys.NONE, null, interceptors.limits());
        StoredLimits limits = permits.declaring(ofNobody);
        Optional<RunCalls> run = request.runToken() != null
                ? Optional.ofNullable(this.named.get(request.runToken()))
                : RunCalls.jobOfThread();
        // A permit that is for something else leaves the call to its job.
        Optional<RunCalls> owner = RunCalls.permitOfThread()
                .filter(permit -> request.runToken() == null
                        && isLeased(permit)
                        && !Collections.disjoint(
                                permit.limits().names(),
                                limits.limitsOf(ofNobody).names()))
                .or(() -> run);
        Demand demand = demandOf(ofNobody, owner.map(RunCalls::demand).orElse(ofNobody), limits);
        HandlerLimits named = limits.limitsOf(demand);
        CallPlan plan = CallPlan.of(limits, named, request);
        CallRoom room = new CallAdmission(
                        this,
                        limits,
                        demand,
                        plan,
                        CallPrice.of(limits, plan, named, owner.orElse(null)),
                        request,
                        owner.orElse(null))
                .await(interceptors.maxWait(), run);
        return HttpCall.sent(
                this,
                room,
                Stream.concat(owner.stream(), run.stream()).distinct().toList(),
                request,
                onEnd);
    }

    /** Enters in a run's budgets what it has reported by hand, beyond what its calls have paid. */
    void payRest(RunCalls run) {
        RunBill bill = run.reports().bill();
        long rest = bill.paidByCalls() ? run.reports().cost().in(Prices.MICROS) - bill.ofCalls() : 0;
        Set<String> budgets =
                run.limits().names().stream().filter(limits()::isBudget).collect(Collectors.toSet());
        if (rest > 0 && !budgets.isEmpty()) {
            Map<String, Long> money = Map.of(Prices.MICROS, rest);
            countAfterwards(new PermitAsk(
                    run.demand().by(Demand.Taker.CALL),
                    new Cost(0, money, name -> new Bill.Line(0, false, money)),
                    Set.of(),
                    Set.copyOf(run.limits().names()),
                    PermitAsk.Patience.IS_PAST,
                    new PermitAsk.Call(Map.of(), List.of(), budgets, false)));
        }
    }

    void countAfterwards(PermitAsk past) {
        try {
            permits.open(past, permits.ask(past)).ifPresent(grant -> {
                grant.ends(Outcome.COMPLETED, Grant.Health.UNKNOWN);
                grant.close();
            });
        } catch (DataAccessException e) {
            books.onFailure(e);
        }
    }

    /** A call has the keys of its run, and in each pool that its interceptor names, the member of its run. */
    private static Demand demandOf(Demand interceptors, Demand run, StoredLimits limits) {
        Demand demand = new Demand(interceptors.handler(), run.keys(), null, interceptors.limits());
        for (String pool : limits.limitsOf(interceptors).pools()) {
            String member = run.chosen().get(pool);
            if (member == null) {
                throw new IllegalArgumentException(
                        "The interceptor names the pool '" + pool
                                + "', and its call belongs to no job or permit under that pool. Make it in one, or give each member's client that member's name.");
            }
            demand = demand.choosing(pool, member);
        }
        return demand;
    }

    boolean isLeased(RunCalls run) {
        return lease.valid().orElse(-1) == run.reports().admission().lease();
    }

    /** Returns the runs whose room a call that belongs to none may take, those that still have some first. It never guesses a key. */
    List<RunCalls> lenders(Set<String> names) {
        StoredLimits limits = limits();
        boolean anyKey = names.stream().noneMatch(name -> limits.perKey(name) || limits.longestPlan(name) > 0);
        Map<Boolean, List<RunCalls>> byRoom = lenders.stream()
                .filter(run -> run.limits().names().containsAll(names)
                        && (anyKey || run.demand().keys().equals(Keys.NONE)))
                .collect(Collectors.partitioningBy(RunCalls::hasRoomSetAside));
        return Stream.of(true, false)
                .flatMap(has -> byRoom.getOrDefault(has, List.of()).stream())
                .toList();
    }

    void onEnter(RunCalls run) {
        if (!run.limits().metered().isEmpty()) {
            lenders.add(run);
        }
    }

    void onEnd(RunCalls run, @Nullable String token) {
        lenders.remove(run);
        if (token != null) {
            named.remove(token);
        }
    }

    void name(String token, RunCalls run) {
        named.put(token, run);
    }

    /** Tells some runs how their call was refused. With none, a job that fails by it is recognised by its error. */
    void refused(List<RunCalls> runs, @Nullable Refusal refusal) {
        runs.forEach(run -> run.refused(refusal));
        if (runs.isEmpty() && refusal != null) {
            synchronized (refusals) {
                refusals.addFirst(refusal);
                if (refusals.size() > MOST_REFUSALS) {
                    refusals.removeLast();
                }
            }
        }
    }

    Optional<Refusal> refusalOnAnotherThread(List<String> limits, long since, Throwable thrown) {
        synchronized (refusals) {
            return refusals.stream()
                    .filter(refusal -> refusal.at() - since >= 0
                            && !Collections.disjoint(refusal.limits(), limits)
                            && refusal.rebuff().caused(thrown))
                    .findFirst();
        }
    }

    /** Takes what tells one kind of call from another. */
    Calibration calibration(List<?> kind) {
        return calibrations.getOrDefault(kind, Calibration.NONE);
    }

    void calibrate(List<?> kind, Prompt prompt, Tokens used) {
        if (calibrations.size() >= MOST_CALIBRATIONS) {
            calibrations.clear();
        }
        calibrations.compute(
                kind,
                (same, known) ->
                        Objects.requireNonNullElse(known, Calibration.NONE).after(prompt, used));
    }

    StoredLimits limits() {
        return reports.limits();
    }

    Permits permits() {
        return permits;
    }

    ProviderPauses pauses() {
        return pauses;
    }

    ProviderBooks books() {
        return books;
    }
}
