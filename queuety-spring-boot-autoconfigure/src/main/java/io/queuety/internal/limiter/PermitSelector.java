package io.queuety.internal.limiter;

import io.queuety.Explanation.Reason;
import io.queuety.internal.limit.Awaited;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.Overtaking;
import io.queuety.internal.limit.Overtaking.Waiter;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.QuotaUsage;
import io.queuety.internal.limit.Room;
import io.queuety.internal.limit.Total;
import io.queuety.internal.limit.Usage;
import io.queuety.internal.limit.Way;
import io.queuety.internal.registry.EffectiveLimits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Decides on some requests for permits, in order. A caller that waits keeps those behind it from the room that it needs, unless {@link Overtaking} lets them pass. */
final class PermitSelector {

    /**
     * What one request has met in one of its ways.
     *
     * @param ask the request in that way, with the cost that it is entered with
     * @param counts whether a granted one takes from any quota
     * @param refusal the quotas and the pause that refuse it
     * @param behind the quotas in which earlier callers still wait
     * @param afterOwnKey for a job's first call, how long the calls of its key that are ahead of it will take
     */
    record Verdict(PermitAsk ask, boolean counts, Room refusal, Set<NameAndKey> behind, Duration afterOwnKey) {

        /** Returns what is the same for requests that get the same answer. */
        List<?> alike() {
            return List.of(ask.demand(), ask.cost(), refusal, behind, afterOwnKey);
        }

        boolean granted() {
            return refusal.quotas().isEmpty() && refusal.pause().isEmpty() && behind.isEmpty();
        }
    }

    /** One ledger, for one key or for all. */
    private record Counted(NameAndKey row, String unit) {
        static Counted by(Quota quota) {
            return new Counted(quota.row(), quota.ledger().unit());
        }
    }

    private final Usage usage;
    private final EffectiveLimits limits;
    private final Overtaking overtaking;
    private final Map<Quota, QuotaUsage> taken = new HashMap<>();
    private final Map<Counted, List<Waiter>> lines = new HashMap<>();
    private final Set<Long> firstCalls = new HashSet<>();
    private final Map<NameAndKey, Total> served = new HashMap<>();
    private final Map<NameAndKey, Total> waiting = new HashMap<>();

    PermitSelector(Usage usage, EffectiveLimits limits, Overtaking overtaking) {
        this.usage = usage;
        this.limits = limits;
        this.overtaking = overtaking;
    }

    /** Judges a request as if it were next, and takes nothing. Returns its first way with room, or else each that is open. */
    List<Verdict> judge(PermitAsk ask) {
        List<Verdict> verdicts = new ArrayList<>();
        for (Way way : limits.stored().ways(ask.demand())) {
            if (ask.untilOpen(way).isZero()) {
                Verdict verdict = judgeWay(ask.under(way.demand()).estimated(limits));
                if (verdict.granted()) {
                    return List.of(verdict);
                }
                verdicts.add(verdict);
            }
        }
        return verdicts;
    }

    /** Judges a request, and takes its room. One that waits keeps room in the first way that is not paused. */
    List<Verdict> decide(PermitAsk ask) {
        List<Verdict> verdicts = judge(ask);
        verdicts.stream()
                .filter(verdict -> verdict.refusal().pause().isEmpty())
                .findFirst()
                .ifPresent(this::enter);
        return verdicts;
    }

    private Verdict judgeWay(PermitAsk ask) {
        List<QuotaUsage> quotas = quotas(ask);
        if (ask.patience() == PermitAsk.Patience.IS_PAST) {
            return new Verdict(
                    ask,
                    ask.metered() || !quotas.isEmpty(),
                    new Room(List.of(), Optional.empty()),
                    Set.of(),
                    Duration.ZERO);
        }
        List<QuotaUsage> refusing = quotas.stream()
                .map(used -> ask.waits() ? used : limits.behindWaitingCallers(used))
                .filter(used -> refuses(used, ask))
                .toList();
        String key = ask.demand().keys().text();
        Set<NameAndKey> behind = rows(quotas.stream()
                .filter(used -> overtaking
                        .inTheWay(line(used.quota()), key, ask.cost(), usage.now())
                        .findAny()
                        .isPresent())
                .toList());
        return new Verdict(
                ask,
                ask.metered() || !quotas.isEmpty(),
                new Room(refusing, usage.room(ask.demand()).pause()),
                behind,
                ask.call().firstOfJob() ? afterOwnKey(quotas, key) : Duration.ZERO);
    }

    /** Jobs that cost far more than was expected are all admitted together, and must not keep their threads for many windows. */
    private Duration afterOwnKey(List<QuotaUsage> quotas, String key) {
        long longest = 0;
        for (QuotaUsage used : quotas) {
            Quota quota = used.quota();
            boolean forAWindow = quota.source() == Quota.Source.PROVIDER
                    || (quota.source() == Quota.Source.SETTINGS && quota.estimated());
            if (!forAWindow || quota.isBudget()) {
                continue;
            }
            long ahead = line(quota).stream()
                    .filter(waiter ->
                            firstCalls.contains(waiter.id()) && waiter.key().equals(key))
                    .mapToLong(waiter -> quota.amount(waiter.cost()))
                    .sum();
            if (ahead >= quota.allowed(true)) {
                longest = Math.max(
                        longest, (long) ((double) ahead / (double) quota.allowed(true) * (double) quota.window()));
            }
        }
        return Micros.duration(longest);
    }

    private List<Waiter> line(Quota quota) {
        return lines.getOrDefault(Counted.by(quota), List.of());
    }

    private void joinLines(PermitAsk ask, String key, List<Quota> lacking) {
        Waiter waiter = new Waiter(ask.since(), usage.now(), key, ask.cost(), lacking);
        lacking.stream()
                .map(Counted::by)
                .distinct()
                .forEach(counted -> lines.computeIfAbsent(counted, first -> new ArrayList<>())
                        .add(waiter));
        if (ask.call().firstOfJob()) {
            firstCalls.add(waiter.id());
        }
    }

    private void enter(Verdict verdict) {
        PermitAsk ask = verdict.ask();
        List<QuotaUsage> quotas = quotas(ask);
        if (verdict.granted()) {
            quotas.forEach(used -> taken.put(used.quota(), used.afterStart(ask.cost())));
            note(ask, served, limits::hasWaitingCallers);
        } else if (ask.waits()
                && verdict.refusal().quotas().stream().noneMatch(used -> isOutOfMoney(used, ask))
                && ask.neverFits(quotas).isEmpty()
                && quotas.stream().noneMatch(used -> used.quota().tooLarge(ask.cost(), true))) {
            String key = ask.demand().keys().text();
            joinLines(
                    ask,
                    key,
                    verdict.refusal().quotas().stream().map(QuotaUsage::quota).toList());
            // What its run had set aside is gone, so jobs must leave it room from the first refusal on.
            note(
                    ask.metered() ? ask.refusedBy(rows(verdict.refusal().quotas())) : ask,
                    waiting,
                    row -> holdsOnlyItsKey(key, quotas));
        }
    }

    List<QuotaUsage> paces() {
        return taken.values().stream().filter(used -> used.quota().paced()).toList();
    }

    /** Returns what has changed in the room that waiting callers need. */
    Map<NameAndKey, Awaited> awaited() {
        Map<NameAndKey, Awaited> awaited = new HashMap<>();
        Stream.concat(served.keySet().stream(), waiting.keySet().stream())
                .forEach(row -> awaited.put(
                        row,
                        limits.keyRow(row)
                                .awaited()
                                .after(
                                        served.getOrDefault(row, Total.ZERO),
                                        waiting.getOrDefault(row, Total.ZERO),
                                        usage.now())));
        return awaited;
    }

    static Set<NameAndKey> rows(List<QuotaUsage> quotas) {
        return quotas.stream().map(used -> used.quota().row()).collect(Collectors.toCollection(HashSet::new));
    }

    private List<QuotaUsage> quotas(PermitAsk ask) {
        return usage.room(ask.demand()).with(taken).quotas().stream()
                .filter(used -> ask.countsIn(used.quota().ledger(), limits.stored()))
                .filter(used -> !used.quota().estimated() || used.quota().amount(ask.cost()) > 0)
                .filter(used -> used.quota().source() != Quota.Source.FIRST_AFTER_RESET)
                .toList();
    }

    /** Such a caller is about to give up, and must keep nobody from what is left. */
    private boolean isOutOfMoney(QuotaUsage used, PermitAsk ask) {
        return used.quota().isBudget() && used.excess(ask.cost(), true) > usage.heldByRuns(used.quota());
    }

    private static boolean refuses(QuotaUsage used, PermitAsk ask) {
        Reason reason = used.refusal(ask.cost(), true);
        boolean withinRun = reason == Reason.CONCURRENCY
                && used.quota().source() != Quota.Source.FIRST_ANSWER
                && ask.held().contains(used.quota().name());
        return (reason != null && !withinRun) || ask.neverFits(List.of(used)).isPresent();
    }

    /** Returns whether a call waits only for large ones of its key, past which other keys' jobs may start. */
    private boolean holdsOnlyItsKey(String key, List<QuotaUsage> quotas) {
        return quotas.stream()
                .flatMap(used -> line(used.quota()).stream().limit(1))
                .allMatch(first -> first.key().equals(key) && overtaking.isOpenPast(first, usage.now()));
    }

    /** Under a provider's quota that all keys share, it notes a call in its own key's row if {@code apart} says so of that. */
    private void note(PermitAsk ask, Map<NameAndKey, Total> totals, Predicate<NameAndKey> apart) {
        for (QuotaUsage used : usage.room(ask.demand()).quotas()) {
            Quota quota = used.quota();
            if (quota.source() == Quota.Source.SETTINGS
                    && !quota.estimated()
                    && ask.awaited().contains(quota.row())) {
                NameAndKey own = new NameAndKey(quota.name(), ask.demand().key(quota.name()));
                boolean metered =
                        ask.metered() && limits.stored().provider(quota.name()).isPresent();
                totals.merge(
                        metered && apart.test(own) ? own : quota.row(),
                        new Total(1, quota.amount(ask.cost())),
                        Total::plus);
            }
        }
    }
}
