package io.queuety.internal.registry;

import io.queuety.Limit;
import io.queuety.QuotaProvider;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Learned;
import io.queuety.internal.limit.Ledger;
import io.queuety.internal.limit.Meter;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.store.Declaration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Makes the quotas of one limit's units and of its provider, for one key. */
record UnitQuotas(EffectiveLimits limits, String name, String key) {

    /** Returns those that are declared or registered: under a provider the max too, which then counts calls. */
    List<Quota> ofSettings(Demand.Taker taker) {
        StoredLimits stored = limits.stored();
        Limit rate = stored.rate(name, limits.stamp().now()).orElse(null);
        if (rate == null || stored.units(name).isEmpty()) {
            return List.of();
        }
        Limit plan = limits.plan(name, key)
                .map(numbers -> Quota.renumbered(rate, numbers))
                .orElse(null);
        Map<String, Long> planUnits = limits.keyRow(new NameAndKey(name, key)).planUnits();
        Limit ofKey = stored.withUnits(plan == null ? rate : plan, planUnits, name);
        List<Quota> quotas = new ArrayList<>();
        if (stored.perKey(name)) {
            add(quotas, ofKey, key, counts(ofKey, taker), ofKey.units().keySet());
        } else {
            add(quotas, rate, null, counts(rate, taker), rate.units().keySet());
            add(quotas, ofKey, key, plan != null, planUnits.keySet());
        }
        return quotas;
    }

    /** Returns those that follow from the provider's answers. */
    List<Quota> ofProvider(QuotaProvider provider, Demand.Taker taker) {
        String owner = limits.stored().perKey(name) ? key : null;
        Learned learned = limits.learned(name, key);
        List<Quota> quotas = new ArrayList<>();
        for (String unit : limits.stored().units(name)) {
            Meter meter = learned.meter(provider, unit);
            if (meter.max() > 0) {
                quotas.add(
                        Quota.metered(new Ledger(name, unit), owner, Quota.Source.PROVIDER, provider.window(), meter));
            }
        }
        Ledger requests = limits.stored().ledger(name);
        Optional<Meter> pace = learned.pace(provider);
        if (taker == Demand.Taker.CALL) {
            pace.ifPresent(
                    meter -> quotas.add(Quota.metered(requests, owner, Quota.Source.BURST, provider.window(), meter)));
            if (!learned.answered()) {
                quotas.add(Quota.atOnce(requests, owner, 1, Quota.Source.FIRST_ANSWER));
            }
        } else if (taker == Demand.Taker.JOB && (!learned.answered() || pace.isPresent())) {
            long jobs = learned.answered() ? 2 * pace.orElseThrow().max() + 1 : 1;
            quotas.add(Quota.atOnce(requests, owner, (int) Math.min(Integer.MAX_VALUE, jobs), Quota.Source.UNCALLED));
        }
        if (taker == Demand.Taker.JOB
                && owner == null
                && !key.isEmpty()
                && limits.hasWaitingCallers(new NameAndKey(name, key))) {
            // The key's waiting calls fill it.
            quotas.add(Quota.atOnce(requests, key, 1, Quota.Source.UNCALLED));
        }
        return quotas;
    }

    /** Calls that nothing bounds are counted only for a status, which asks as a permit does. */
    private static boolean counts(Limit rate, Demand.Taker taker) {
        return rate.max() != Limit.NO_MAX || taker == Demand.Taker.PERMIT;
    }

    private void add(List<Quota> quotas, Limit rate, @Nullable String owner, boolean withMax, Set<String> units) {
        Optional<Limit> declared = limits.stored().declaration(name).map(Declaration::rate);
        if (withMax && limits.stored().provider(name).isPresent()) {
            quotas.add(Quota.inUnit(
                    limits.stored().ledger(name),
                    owner,
                    rate,
                    declared.map(Limit::max).orElse(0L)));
        }
        rate.units().forEach((unit, max) -> {
            if (units.contains(unit)) {
                long declaredMax =
                        declared.map(limit -> limit.units().get(unit)).orElse(Limit.NO_MAX);
                quotas.add(Quota.ofUnit(new Ledger(name, unit), owner, rate, max, declaredMax));
            }
        });
    }
}
