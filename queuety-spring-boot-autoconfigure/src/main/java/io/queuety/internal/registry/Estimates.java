package io.queuety.internal.registry;

import io.queuety.QuotaProvider;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.Overtaking;
import io.queuety.internal.limit.Prices;
import io.queuety.internal.limit.Quota;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

/** What a demand's jobs or permits are expected to cost in the units in which they give no cost. */
public record Estimates(EffectiveLimits limits, Demand demand) {

    /** Returns what adds to a cost each estimate that has been learned. */
    public UnaryOperator<Cost> filler() {
        // Each metered call asks for its own money, so a guess would only hold a key that can afford its calls.
        return filler(limits.stored().limitsOf(demand).pricesCalls() ? 0 : mostGuessedMoney());
    }

    /** Returns the same for a forecast, which must also know what metered calls usually come to in money. */
    public UnaryOperator<Cost> usualCost() {
        // Other keys' large runs say nothing of when a new key's money will run out.
        boolean newKey = limits.stored().limitsOf(demand).pricesCalls()
                && !demand.key(demand.handler()).isEmpty()
                && ofKey().isEmpty()
                && isLarge(ofHandler());
        return filler(newKey ? 0 : mostGuessedMoney());
    }

    /** Returns the name under which a budget's key remembers what a handler's runs cost it. No unit has a line break. */
    public static String moneyName(String handler) {
        return Prices.MICROS + "\n" + handler;
    }

    /** Returns what has been learned from all of its handler's runs. */
    public Map<String, Long> ofHandler() {
        return stored("");
    }

    /** Returns what has been learned from its key's runs alone. That is done only under a provider, beside large runs. */
    public Map<String, Long> ofKey() {
        String key = demand.key(demand.handler());
        return key.isEmpty() ? Map.of() : stored(key);
    }

    /** Returns whether a cost in units takes much of one of its quotas. */
    public boolean isLarge(Map<String, Long> cost) {
        return limits.quotas(demand).stream()
                .filter(quota -> quota.estimated() && !quota.isBudget())
                .anyMatch(quota -> Overtaking.isLarge(Cost.ONE.with(cost), quota));
    }

    private Map<String, Long> stored(String key) {
        return limits.keyRow(new NameAndKey(demand.handler(), key)).learned().estimates();
    }

    /** The handler's estimate comes from all keys' runs, and one key's large runs must not keep others from their money. */
    private long mostGuessedMoney() {
        return limits.stored()
                .budgetOfKey(demand)
                .map(row -> limits.keyRow(row).learned().estimates().get(moneyName(demand.handler())))
                .map(own -> 2 * own)
                .orElse(Long.MAX_VALUE);
    }

    private UnaryOperator<Cost> filler(long mostGuessed) {
        StoredLimits stored = limits.stored();
        HandlerLimits own = stored.limitsOf(demand);
        if (!own.estimated()) {
            return UnaryOperator.identity();
        }
        Map<String, Long> estimates = fitted(learned());
        List<String> plainUnits = own.names().stream()
                .flatMap(name -> stored.unit(name).stream())
                .distinct()
                .toList();
        // Or the estimates would make it look as if its caller had named some units, and forgotten a limit's own.
        UnaryOperator<Cost> guess = cost -> (cost.units().isEmpty() || demand.taker() == Demand.Taker.CALL
                        ? cost.orElse(each(plainUnits, cost.plain()))
                        : cost)
                .orElse(price(cost, own.prices(), estimates))
                .orElse(estimates);
        if (mostGuessed == Long.MAX_VALUE) {
            return guess;
        }
        return cost -> {
            Cost guessed = guess.apply(cost);
            long money = Math.min(mostGuessed, guessed.units().getOrDefault(Prices.MICROS, mostGuessed));
            return guessed.with(Map.of(Prices.MICROS, Math.max(given(cost, own.prices()), money)));
        };
    }

    /** Returns the cost that a run is entered with. Where nothing has been learned of a unit, it is 1. */
    public Cost admitted(Cost cost) {
        HandlerLimits own = limits.stored().limitsOf(demand);
        if (!own.estimated()) {
            return cost;
        }
        Cost given = cost;
        if (demand.taker() == Demand.Taker.CALL) {
            // Tokens are a guess, but a call must have all the money that it may cost.
            given = cost.with(fitted(cost.units()))
                    .with(Map.of(Prices.MICROS, cost.units().getOrDefault(Prices.MICROS, 0L)));
        }
        return filler().apply(given).orElse(each(own.units(), 1));
    }

    /** Returns the units of which nothing has been learned. */
    List<String> unknown() {
        Map<String, Long> learned = learned();
        return limits.stored().limitsOf(demand).units().stream()
                .filter(unit -> !learned.containsKey(unit))
                .toList();
    }

    private Map<String, Long> learned() {
        HandlerLimits own = limits.stored().limitsOf(demand);
        Map<String, Long> estimates = new HashMap<>(ofHandler());
        if (!own.metered().isEmpty()) {
            ofKey().forEach((unit, amount) -> estimates.merge(unit, amount, Estimates::combined));
        }
        estimates.keySet().removeIf(unit -> !own.learns(unit));
        if (!own.metered().isEmpty()) {
            estimates.put(QuotaProvider.REQUESTS, 1L);
        }
        // Or a handler that has never run would wait for a resource that it may never call, such as GitHub's graphql.
        own.metered().stream()
                .flatMap(name -> limits.stored().provider(name).stream())
                .flatMap(provider -> provider.counts().stream())
                .filter(count -> count.measure() == QuotaProvider.Measure.REQUESTS)
                .forEach(count -> estimates.putIfAbsent(count.unit(), 0L));
        return estimates;
    }

    /** A key has few runs to go by, so the handler's estimate stays unless it is far too high. */
    private static long combined(long ofHandler, long ofKey) {
        return ofKey <= ofHandler / Overtaking.FACTOR ? ofKey : Math.max(ofHandler, ofKey);
    }

    /** Returns the money that a cost states, by itself or by its units. */
    private static long given(Cost cost, Prices prices) {
        return cost.orElse(price(cost, prices, Map.of())).units().getOrDefault(Prices.MICROS, 0L);
    }

    /** Returns the money that a cost comes to, if it names a unit that has a price. */
    private static Map<String, Long> price(Cost given, Prices prices, Map<String, Long> estimates) {
        return prices.coverAny(given.units().keySet())
                ? Map.of(
                        Prices.MICROS,
                        Prices.roundedUp(prices.micros(given.orElse(estimates).units())))
                : Map.of();
    }

    /** Cuts each estimate down to the smallest quota in its unit, since a guess must not be what can never fit. */
    private Map<String, Long> fitted(Map<String, Long> estimates) {
        Map<String, Long> fitted = new HashMap<>(estimates);
        limits.quotas(demand).stream()
                .filter(Quota::estimated)
                .forEach(quota -> fitted.computeIfPresent(
                        quota.ledger().unit(), (unit, amount) -> Math.min(amount, quota.allowed(false))));
        return fitted;
    }

    private static Map<String, Long> each(List<String> units, long amount) {
        return units.stream().collect(Collectors.toMap(unit -> unit, unit -> amount));
    }
}
