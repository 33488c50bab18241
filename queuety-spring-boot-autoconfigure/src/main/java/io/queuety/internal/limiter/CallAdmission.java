package io.queuety.internal.limiter;

import io.queuety.CountFrom;
import io.queuety.Limit;
import io.queuety.PermitRefusedException;
import io.queuety.QuotaProvider;
import io.queuety.internal.limit.Bill;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Prices;
import io.queuety.internal.provider.Prompt;
import io.queuety.internal.provider.ProviderRequest;
import io.queuety.internal.provider.Rebuff;
import io.queuety.internal.provider.Tokens;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Admission;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BinaryOperator;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One HTTP call's wait for room. Under a provider, it always takes a permit, for which what its run had set aside makes way.
 *
 * <p>Under other limits, a run's first call uses the run's own place, and each further one needs a permit. If every place were
 * held by a run that waits for a second, none would free, so a run may use its own again one window after its last call there.
 *
 * @param owner the run or permit that the call belongs to
 */
record CallAdmission(
        Calls calls,
        StoredLimits limits,
        Demand demand,
        CallPlan plan,
        CallPrice price,
        ProviderRequest request,
        @Nullable RunCalls owner) {

    /** A longer pause is not worth a thread, so the job is deferred. */
    private static final Duration LONGEST_PAUSE = Duration.ofSeconds(61);

    /** A run whose pool may have room elsewhere waits out no longer a pause of its member, before its first call. */
    private static final Duration LONGEST_IN_POOL = Duration.ofSeconds(2);

    /** How soon a job tries again that its budget cannot hold back, since only its call is under that. */
    private static final long MONEY_RETRY = 60 * Micros.SECOND;

    /** Any number of asynchronous calls may be ahead of one, and all are served in the end. */
    private static final Duration LONGEST_LINE = Duration.ofHours(1);

    /** How often a call looks whether a run can lend it its place in a concurrency. */
    private static final long LOOK_FOR_HOST = Duration.ofMillis(200).toNanos();

    /** Takes how long a call that no provider meters may wait outside a job, and the job's run. */
    CallRoom await(Duration maxWait, Optional<RunCalls> run) {
        long deadline = run.map(RunCalls::deadline)
                .orElse(OptionalLong.empty())
                .orElse(System.nanoTime() + (plan.metered() ? LONGEST_LINE : maxWait).toNanos());
        while (true) {
            checkWanted();

            try {
                Optional<CallRoom> room = tryFor(deadline);
                if (room.isPresent()) {
                    return room.get();
                }
            } catch (PermitRefusedException e) {
                calls.books()
                        .refusalOfAccount(plan.counts().keySet(), demand.keys(), e)
                        .ifPresent(refusal -> calls.refused(run.stream().toList(), refusal));
                throw e;
            }
        }
    }

    /** Returns nothing if it has to ask again, since a place of a run may have come free. */
    private Optional<CallRoom> tryFor(long deadline) {
        long began = System.nanoTime();
        long left = Math.max(0, deadline - began);
        boolean oneAtATime = plan.counts().keySet().stream().anyMatch(name -> limits.concurrency(name) > 0);
        if (owner != null && !owner.beginCall(oneAtATime && left > 0)) {
            LockSupport.parkNanos(LOOK_FOR_HOST / 10);
            return Optional.empty();
        }
        List<RunCalls> lenders =
                owner == null && plan.metered() ? calls.lenders(plan.counts().keySet()) : List.of();
        RunCalls host = owner != null ? owner : firstToLend(lenders);
        Set<String> held = new HashSet<>(
                owner != null ? limits.limitsOf(demand).names() : plan.counts().keySet());
        held.retainAll(host == null ? List.of() : host.limits().names());
        Map<String, Long> waits = held.stream().collect(Collectors.toMap(name -> name, this::untilOwnPlace));
        Set<String> own =
                held.stream().filter(name -> waits.getOrDefault(name, 0L) <= 0).collect(Collectors.toSet());
        long next = waits.values().stream()
                .filter(wait -> wait > 0)
                .reduce(
                        oneAtATime && host == null && !lenders.isEmpty() ? Math.min(left, LOOK_FOR_HOST) : left,
                        Math::min);
        CallRoom room = null;
        try {
            room = acquire(host, held, own, Duration.ofNanos(next));
            return Optional.of(room);
        } catch (PermitRefusedException e) {
            if (next == left
                    || e.retryAfter().compareTo(longestKnownWait()) > 0
                    || Thread.currentThread().isInterrupted()) {
                throw e;
            }
            while (System.nanoTime() - began < next
                    && !request.cancelled().getAsBoolean()
                    && !Thread.currentThread().isInterrupted()) {
                LockSupport.parkNanos(Math.min(LOOK_FOR_HOST / 4, began + next - System.nanoTime()));
            }
            return Optional.empty();
        } finally {
            if (room == null && host != null) {
                host.endCall(owner == null, Set.of());
            }
        }
    }

    private CallRoom acquire(@Nullable RunCalls host, Set<String> held, Set<String> own, Duration maxWait) {
        Prompt prompt = plan.prompt();
        List<?> kind = List.of(
                plan.counts().keySet(),
                owner == null ? "" : owner.demand().handler(),
                prompt.model(),
                Long.numberOfLeadingZeros(prompt.mostOutput()),
                prompt.cacheable());
        Tokens expected = calls.calibration(kind).expected(prompt);
        Set<String> waived = new HashSet<>(own);
        waived.addAll(plan.skipped());
        // A weighted limit already has the whole run's cost.
        Cost cost = Cost.of(held.stream().anyMatch(limits::weighted) ? 0 : 1);
        Map<String, Long> nothing = plan.counts().keySet().stream()
                .flatMap(name -> limits.units(name).stream())
                .distinct()
                .collect(Collectors.toMap(unit -> unit, unit -> 0L));
        RunCalls firstOf = owner != null && owner.hasRoomSetAside() && plan.metered() ? owner : null;
        boolean inPool = firstOf != null && !firstOf.demand().chosen().isEmpty();
        Tokens most = price.prices().isEmpty() ? expected : price.dearest(calls.calibration(kind), prompt);
        long micros = Prices.roundedUp(price.micros(most));
        List<Admission> setAside =
                new ArrayList<>(host != null && plan.metered() ? host.takeRoomSetAside() : List.of());
        Optional<Admission> money =
                owner == null || price.prices().isEmpty() ? Optional.empty() : owner.takeMoneySetAside();
        money.ifPresent(setAside::add);
        cost = cost.with(plan.taking(expected))
                .orElse(nothing)
                // What its job was dispatched with may know better than the prompt.
                .with(Map.of(
                        Prices.MICROS,
                        Math.max(
                                micros,
                                money.map(room -> room.cost().in(Prices.MICROS)).orElse(0L))));
        Demand all = withBudgets();
        limits.limitsOf(all).names().stream()
                .filter(name -> !limits.limitsOf(demand).names().contains(name))
                .forEach(waived::add);
        PermitAsk ask = new PermitAsk(
                all.by(plan.metered() ? Demand.Taker.CALL : Demand.Taker.PERMIT),
                plan.metered()
                        ? cost.billed(
                                (owner == null ? new RunBill() : owner.reports().bill())
                                        .expected(price, price.units(most, prompt, micros)))
                        : Cost.of(cost.plain()).billed(unmetered(held)),
                held,
                waived,
                PermitAsk.Patience.WAITS,
                new PermitAsk.Call(
                        plan.least(),
                        setAside,
                        price.budgets(),
                        firstOf != null && !firstOf.jobs().isEmpty()));
        Grant grant = null;
        if (!waived.containsAll(limits.limitsOf(demand).names()) || wouldReusePlace(own)) {
            grant = calls.permits()
                    .open(ask, answerTo(ask, maxWait, inPool, micros))
                    .orElse(null);
        }
        if (owner != null) {
            owner.useOwnPlace(own);
            owner.reports().beginCall();
        }
        return new CallRoom(plan, price, ask, grant, host, owner == null, own, kind, most);
    }

    /** Its run is in the usage of the limits that both have. */
    private static Bill unmetered(Set<String> held) {
        return name -> held.contains(name) ? null : Cost.ONE.bill().under(name);
    }

    private Demand withBudgets() {
        if (owner == null || price.budgets().isEmpty()) {
            return demand;
        }
        Map<String, String> chosen = new HashMap<>(owner.demand().chosen());
        List<String> names = Stream.concat(demand.limits().stream(), price.budgets().stream())
                .distinct()
                .toList();
        chosen.keySet().retainAll(limits.limitsOf(demand.handler(), names).pools());
        return new Demand(demand.handler(), demand.keys(), null, names, demand.taker(), chosen);
    }

    /** A job that is out of money waits for that in its line, however long it takes. One whose member is paused goes on under another. */
    private PermitAnswer answerTo(PermitAsk ask, Duration maxWait, boolean inPool, long micros) {
        PermitAnswer answer =
                calls.permits().await(ask, maxWait, inPool ? LONGEST_IN_POOL : longestKnownWait(), request.cancelled());
        if (!(answer instanceof PermitAnswer.Refused refused)) {
            return answer;
        }
        if (owner == null || !(refused.forMoney() || (inPool && refused.forPause()))) {
            if (inPool && refused.atLeast().compareTo(LONGEST_IN_POOL) > 0) {
                return answerTo(ask, maxWait, false, micros);
            }
            throw Permits.exception(refused);
        }
        if (refused.forMoney()) {
            calls.books().needsMoney(owner.jobs(), micros);
        }
        PermitRefusedException e = Permits.exception(refused);
        Rebuff rebuff = new Rebuff(Rebuff.Kind.BUDGET, Optional.empty(), String.valueOf(e.getMessage()));
        owner.refused(new Refusal(rebuff, List.of(refused.limit()), true, MONEY_RETRY, System.nanoTime()));
        throw e;
    }

    /** Such a call asks all the same, to learn of a pause. */
    private boolean wouldReusePlace(Set<String> own) {
        return owner != null
                && own.stream().anyMatch(name -> owner.lastCall(name).isPresent());
    }

    private void checkWanted() {
        if (request.cancelled().getAsBoolean() || (owner != null && !calls.isLeased(owner))) {
            throw unwanted();
        }
    }

    static PermitRefusedException unwanted() {
        return new PermitRefusedException(
                "The call is not sent, since it was cancelled or its run has lost its lease.", Duration.ofSeconds(1));
    }

    private static @Nullable RunCalls firstToLend(List<RunCalls> lenders) {
        for (RunCalls lender : lenders) {
            if (lender.lend()) {
                return lender;
            }
        }
        return null;
    }

    /** Returns the nanoseconds until a call may use the run's own place in a limit. */
    private long untilOwnPlace(String name) {
        if (owner == null || limits.provider(name).isPresent()) {
            return Long.MAX_VALUE;
        }
        Long last = owner.lastCall(name).orElse(null);
        Limit rate = limits.rate(name).orElse(null);
        if (last == null
                || (rate != null ? rate.weighted() || rate.max() == Limit.NO_MAX : limits.longestPlan(name) == 0)) {
            return 0;
        }
        // Such a place is not held throughout the run, or is for one call in a whole period.
        if (rate == null || rate.countFrom() == CountFrom.START || rate.resets().isPresent()) {
            return Long.MAX_VALUE;
        }
        return last + Micros.duration(limits.longestWindowOfAnyKey(name)).toNanos() - System.nanoTime();
    }

    /** A provider's fixed window, such as GitHub's hour, is as little worth waiting for as a reset. */
    private Duration longestKnownWait() {
        return limits.limitsOf(demand).names().stream()
                .filter(name -> limits.rate(name).flatMap(Limit::resets).isEmpty())
                .filter(name -> limits.provider(name)
                        .filter(provider -> provider.refill() == QuotaProvider.Refill.FIXED)
                        .isEmpty())
                .map(name -> Micros.duration(limits.longestWindowOfAnyKey(name) * (plan.metered() ? 21 : 20) / 20)
                        .plusSeconds(1))
                .reduce(LONGEST_PAUSE, BinaryOperator.maxBy(Comparator.naturalOrder()));
    }
}
