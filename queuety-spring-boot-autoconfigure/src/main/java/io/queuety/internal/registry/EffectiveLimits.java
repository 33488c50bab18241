package io.queuety.internal.registry;

import static java.util.Objects.requireNonNull;

import io.queuety.Explanation.Reason;
import io.queuety.Limit;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Feedback;
import io.queuety.internal.limit.Learned;
import io.queuety.internal.limit.Ledger;
import io.queuety.internal.limit.Meter;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.Obstacle;
import io.queuety.internal.limit.Pace;
import io.queuety.internal.limit.ProviderReport;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.QuotaUsage;
import io.queuety.internal.limit.RunningClaims;
import io.queuety.internal.limit.Way;
import io.queuety.internal.store.Limits.KeyRow;
import io.queuety.internal.store.Limits.Row;
import io.queuety.internal.store.Stamp;
import io.queuety.internal.store.Tables;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The quotas and pauses that hold for some demands at one instant: the stored limits, with their keys' own rows. */
public record EffectiveLimits(
        StoredLimits stored, Stamp stamp, Collection<Demand> demands, Map<NameAndKey, KeyRow> keys) {

    private static final long LONGEST_FIRST_CALL = 5 * Micros.SECOND;
    private static final long LONGEST_FIRST_ANSWER = 120 * Micros.SECOND;

    /** Reads the keys' rows, if any of these demands' limits may have some. */
    public static EffectiveLimits read(Tables tables, StoredLimits stored, Stamp stamp, Collection<Demand> demands) {
        // A handler's estimates are in its own row.
        Set<String> estimating = demands.stream()
                .filter(demand -> stored.limitsOf(demand).estimated())
                .map(Demand::handler)
                .collect(Collectors.toSet());
        List<String> withKeyRows = namesOf(stored, demands).stream()
                .filter(name -> estimating.contains(name)
                        || stored.hasKeyRows(name, stamp.now())
                        || stored.isBudget(name)
                        || stored.rate(name).filter(Limit::paced).isPresent()
                        || !stored.feedback(name).equals(Feedback.NONE))
                .toList();
        Map<NameAndKey, KeyRow> keys = new HashMap<>();
        if (!withKeyRows.isEmpty()) {
            Set<String> wanted = Stream.concat(
                            Stream.of(""),
                            demands.stream().flatMap(demand -> demand.keys().all()))
                    .collect(Collectors.toSet());
            tables.limits().keys(withKeyRows, wanted).forEach(row -> keys.put(row.id(), row));
        }
        return new EffectiveLimits(stored, stamp, demands, keys);
    }

    /** Returns these ways with the estimates and prices of each. */
    public List<Way> costed(List<Way> ways) {
        return ways.stream()
                .map(way -> way.costing(new Estimates(this, way.demand()).filler()))
                .toList();
    }

    /** Returns the names of all the demands' limits. */
    public Set<String> names() {
        return namesOf(stored, demands);
    }

    /** Returns all that a job or permit takes from. */
    public List<Quota> quotas(Demand demand) {
        List<Quota> quotas = new ArrayList<>();
        HandlerLimits limits = stored.limitsOf(demand);
        for (String name : limits.names()) {
            List<Quota> own = quotasOf(name, demand.key(name));
            quotas.addAll(own);
            if (!keys.isEmpty() && !own.isEmpty()) {
                addFeedback(own.get(0), quotas);
            }
            if (!limits.units().isEmpty()) {
                UnitQuotas ofUnits = new UnitQuotas(this, name, demand.key(name));
                quotas.addAll(ofUnits.ofSettings(demand.taker()));
                stored.provider(name)
                        .ifPresent(provider -> quotas.addAll(ofUnits.ofProvider(provider, demand.taker())));
            }
        }
        if (demand.taker() == Demand.Taker.JOB && !limits.units().isEmpty()) {
            new Estimates(this, demand)
                    .unknown()
                    .forEach(unit -> quotas.add(Quota.unestimated(demand.handler(), unit)));
        }
        Quota carried = demand.carried() == null ? null : Quota.carried(demand.handler(), demand.carried());
        if (carried != null && !quotas.contains(carried)) {
            quotas.add(carried);
        }
        return quotas;
    }

    /** Returns the quotas that one name's settings give a key; the last is the most particular. */
    public List<Quota> quotasOf(String name, String key) {
        Limit rate = stored.rate(name, stamp.now()).orElse(null);
        Limit plan =
                plan(name, key).map(numbers -> Quota.renumbered(rate, numbers)).orElse(null);
        int concurrency = stored.concurrency(name);
        long declaredMax = stored.declaredMax(name);
        Ledger ledger = stored.ledger(name);
        if (stored.provider(name).isPresent()) {
            // Its max counts calls, and is among the quotas of its units.
            return List.of(new Quota(Ledger.plain(name), stored.perKey(name) ? key : null, null, concurrency, 0));
        }
        if (stored.perKey(name)) {
            return List.of(new Quota(ledger, key, plan != null ? plan : rate, concurrency, declaredMax));
        }
        List<Quota> quotas = new ArrayList<>(2);
        if (stored.restricts(name)) {
            quotas.add(new Quota(ledger, null, rate, concurrency, declaredMax));
        }
        if (plan != null) {
            quotas.add(new Quota(ledger, key, plan, 0, declaredMax));
        }
        return quotas;
    }

    /** Returns what a name has learned of its provider: for this key, if the limit is per key. */
    public Learned learned(String name, String key) {
        Learned learned = keyRow(stored.rowOf(name, key)).learned();
        return stored.provider(name).map(learned::of).orElse(learned);
    }

    /** Returns what a quota's use is besides its log rows. Takes the running claims in its ledger. */
    public long held(Quota quota, List<RunningClaims> running) {
        Meter meter = quota.meter();
        if (meter != null && quota.source() == Quota.Source.BURST) {
            return meter.used(stamp.now());
        }
        // A meter already has the calls under way, except in a unit that counts at their end.
        boolean all = meter == null
                || Learned.countsAtEnd(
                        stored.provider(quota.name()).orElseThrow(),
                        quota.ledger().unit());
        long held = meter == null ? 0 : meter.used(stamp.now());
        for (RunningClaims claims : running) {
            held += all || claims.startedAt() == Micros.NEVER ? claims.total().amount(quota) : 0;
        }
        return held;
    }

    public Optional<Limit> plan(String name, String key) {
        return Optional.ofNullable(keyRow(new NameAndKey(name, key)).plan());
    }

    /** Returns the longest pause that holds a job or permit. */
    public Optional<Obstacle> pause(Demand demand) {
        HandlerLimits limits = stored.limitsOf(demand);
        if (keys.isEmpty() && stored.most(limits, Row::pausedUntil) <= stamp.now()) {
            return Optional.empty();
        }
        List<Obstacle> pauses = new ArrayList<>();
        for (String name : limits.names()) {
            Quota.Source source = tripped(stored.rowOf(name, demand.key(name)))
                    ? Quota.Source.BREAKER
                    : learned(name, demand.key(name)).strikes().source();

            long ofKey = keyRow(new NameAndKey(name, demand.key(name))).pausedUntil();
            pauses.add(new Obstacle(Reason.PAUSED, source, name, false, stored.pausedUntil(name)));
            pauses.add(new Obstacle(Reason.PAUSED, source, name, true, ofKey));
        }
        return pauses.stream().filter(pause -> pause.until() > stamp.now()).max(Obstacle.BY_LENGTH);
    }

    /** Counts the runs that fill a quota's concurrency. */
    public int running(Quota quota, List<RunningClaims> running) {
        long runs = 0;
        for (RunningClaims claims : running) {
            runs += fills(quota, claims) ? claims.total().runs() : 0;
        }
        return (int) runs;
    }

    private boolean fills(Quota quota, RunningClaims claims) {
        long age = stamp.now() - claims.claimedAt();
        boolean sent = claims.startedAt() != Micros.NEVER;
        return switch (quota.source()) {
            // A trial that hangs keeps the next one waiting for only one more pause.
            case BREAKER ->
                age < requireNonNull(stored.feedback(quota.name()).breaker()).pause();
            case FIRST_ANSWER -> sent && age < LONGEST_FIRST_ANSWER;
            // A job that has not called by now has other things to do first.
            case UNCALLED -> !sent && age < Micros.SECOND;
            default -> true;
        };
    }

    public Pace pace(Quota quota) {
        return quota.paced() ? keyRow(quota.row()).pace() : Pace.NONE;
    }

    /** Returns a use as jobs meet it, who leave waiting callers their room. */
    public QuotaUsage behindWaitingCallers(QuotaUsage usage) {
        return keys.isEmpty()
                ? usage
                : usage.behind(keyRow(usage.quota().row()).awaited().at(stamp.now()));
    }

    /** Returns whether any caller of {@code acquire} waits for these limits. */
    public boolean hasWaitingCallers() {
        return keys.keySet().stream().anyMatch(this::hasWaitingCallers);
    }

    /** Returns whether one is noted in this row. */
    public boolean hasWaitingCallers(NameAndKey row) {
        return keyRow(row).awaited().until() > stamp.now();
    }

    /** Returns whether any of these budgets is known to hold work back. */
    public boolean hasHoldingBudgets() {
        return keys.values().stream().anyMatch(row -> row.budget().held(stamp.now()) > 0);
    }

    public KeyRow keyRow(NameAndKey id) {
        return keys.isEmpty() ? KeyRow.NONE : keys.getOrDefault(id, KeyRow.NONE);
    }

    /** Returns whether a limit's breaker has tripped, and no run has succeeded since. */
    public boolean tripped(NameAndKey id) {
        Feedback.Breaker breaker = stored.feedback(id.name()).breaker();
        return breaker != null && keyRow(id).failures().trip(breaker);
    }

    /** Adds what the provider's answers and failures add to a limit's own quota. */
    private void addFeedback(Quota own, List<Quota> quotas) {
        ProviderReport report = keyRow(own.row()).report();
        if (report.resetsAt() > stamp.now()) {
            quotas.add(own.reported(report));
        } else if (stored.feedback(own.name()).headers() != null
                && report.remaining() < own.allowed(true) / 2
                && stamp.now() < report.resetsAt() + Math.min(LONGEST_FIRST_CALL, own.window() / 10)) {
            // Someone else may have taken their share at the reset, and a burst would be refused before any answer says
            // so.
            quotas.add(own.oneAtATime(Quota.Source.FIRST_AFTER_RESET));
        }
        if (tripped(own.row())) {
            quotas.add(own.oneAtATime(Quota.Source.BREAKER));
        }
    }

    private static Set<String> namesOf(StoredLimits stored, Collection<Demand> demands) {
        Set<String> names = new HashSet<>();
        demands.forEach(demand -> names.addAll(stored.limitsOf(demand).names()));
        return names;
    }
}
