package io.queuety.internal.limiter;

import io.queuety.QuotaProvider;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.HighWater;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.Overtaking;
import io.queuety.internal.limit.Prices;
import io.queuety.internal.registry.EffectiveLimits;
import io.queuety.internal.registry.Estimates;
import io.queuety.internal.registry.HandlerLimits;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Learns from one run what later ones will cost: those of its handler, and those of its key where keys may differ much. */
record CostLearner(Store store, StoredLimits limits, RunEstimates estimates, Demand demand) {

    /** A key's first large run raises the handler's estimate at most so many times, and its later ones not at all, since other keys' runs may be small. */
    private static final int LARGEST_RISE = 4;

    /**
     * Takes a run that has ended.
     *
     * @param called whether it has made a metered call
     * @param firstTook what its first call took in each unit, and its money if that is known
     */
    void learn(RunReports reports, List<Claim> jobs, boolean called, Map<String, Long> firstTook) {
        Map<String, Long> sample = sample(reports, called, firstTook);
        if (jobs.size() > 1) {
            Set<String> ofRun = limits.requestUnits(demand);
            sample.replaceAll((unit, amount) -> ofRun.contains(unit) ? amount : ProviderBooks.each(amount, jobs));
        }
        HandlerLimits own = limits.limitsOf(demand);
        if (own.metered().isEmpty() || demand.key(demand.handler()).isEmpty()) {
            forHandler(jobs.isEmpty() ? reports.admission().cost() : jobs.get(0).cost(), sample);
        } else {
            forKeyAndHandler(sample);
        }
        Long money = sample.get(Prices.MICROS);
        if (money != null && !own.pricesCalls()) {
            limits.budgetOfKey(demand)
                    .ifPresent(row -> forKey(
                            row,
                            store.limits().learned(row).estimates(),
                            Map.of(Estimates.moneyName(demand.handler()), money)));
        }
    }

    private void forHandler(Cost expected, Map<String, Long> sample) {
        estimates
                .after(demand.handler(), expected, sample)
                .ifPresent(learned -> save(new NameAndKey(demand.handler(), ""), learned));
    }

    private void forKeyAndHandler(Map<String, Long> sample) {
        Estimates known =
                new Estimates(EffectiveLimits.read(store, limits, store.limits().stamp(), List.of(demand)), demand);
        Map<String, Long> ofHandler = known.ofHandler();
        Map<String, Long> ofKey = known.ofKey();
        boolean large = known.isLarge(sample);
        // Keys whose runs are all small are not worth a row each.
        if (large || !ofKey.isEmpty() || known.isLarge(ofHandler)) {
            forKey(new NameAndKey(demand.handler(), demand.key(demand.handler())), ofKey, sample);
        }
        Map<String, Long> damped = new HashMap<>(sample);
        if (large) {
            ofHandler.forEach((unit, before) -> damped.computeIfPresent(
                    unit,
                    (same, amount) -> Math.min(
                            amount, ofKey.isEmpty() ? LARGEST_RISE * Math.max(Overtaking.FACTOR, before) : before)));
        }
        forHandler(Cost.ONE.with(ofHandler), damped);
    }

    /** Keys are too many to follow in memory, so each run is compared with what is stored. */
    private void forKey(NameAndKey row, Map<String, Long> stored, Map<String, Long> sample) {
        Map<String, Long> changed = new HashMap<>();
        sample.forEach((name, amount) -> {
            Long known = stored.get(name);
            if (known == null || amount > known || amount < known / 2) {
                // Rounded up, a small estimate would never fall, and each run would store it again.
                changed.put(name, known == null ? amount : (long) HighWater.after((double) known, (double) amount));
            }
        });
        if (!changed.isEmpty()) {
            save(row, changed);
        }
    }

    /** Returns what a run has cost in each unit where that is known. */
    private Map<String, Long> sample(RunReports reports, boolean called, Map<String, Long> firstTook) {
        HandlerLimits own = limits.limitsOf(demand);
        Map<String, Long> sample = new HashMap<>(firstTook);
        if (!called) {
            own.metered().forEach(name -> limits.units(name).forEach(unit -> sample.put(unit, 0L)));
            own.names().stream()
                    .filter(name -> !own.metered().contains(name))
                    .forEach(name -> limits.units(name).forEach(sample::remove));
        }
        sample.putAll(reports.reported());
        sample.compute(Prices.MICROS, (unit, other) -> firstTook.get(unit));
        sample.keySet()
                .removeIf(unit -> !own.learns(unit)
                        || (unit.equals(QuotaProvider.REQUESTS)
                                && !own.metered().isEmpty()));
        return sample;
    }

    private void save(NameAndKey row, Map<String, Long> learned) {
        store.inTransaction(tx -> {
            long now = tx.lock(List.of(row.name())).stamp().now();
            tx.limits().saveLearned(row, tx.limits().learned(row).withEstimates(learned), now);
            return row;
        });
    }
}
