package io.queuety.internal.registry;

import io.queuety.Explanation.Reason;
import io.queuety.Limit;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Obstacle;
import io.queuety.internal.limit.Pace;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Limits.KeyRow;
import io.queuety.internal.store.Limits.Row;
import io.queuety.internal.store.Stamp;
import io.queuety.internal.store.Tables;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The quotas and pauses that hold for some demands at one instant: the stored limits, with their keys' own settings. */
public final class EffectiveLimits {

    private record NameAndKey(String name, String key) {}

    private final StoredLimits stored;
    private final Stamp stamp;
    private final Collection<Demand> demands;
    private final Map<NameAndKey, KeyRow> keys;

    private EffectiveLimits(
            StoredLimits stored, Stamp stamp, Collection<Demand> demands, Map<NameAndKey, KeyRow> keys) {
        this.stored = stored;
        this.stamp = stamp;
        this.demands = demands;
        this.keys = keys;
    }

    /** Reads the keys' plans, pauses and paces, if any of these demands' limits has some. */
    public static EffectiveLimits read(Tables tables, StoredLimits stored, Stamp stamp, Collection<Demand> demands) {
        List<String> withKeyRows = demands.stream()
                .map(Demand::handler)
                .distinct()
                .flatMap(handler -> stored.limitsOf(handler).names().stream())
                .distinct()
                .filter(name -> stored.row(name)
                                .filter(row -> row.keysUntil() > stamp.now())
                                .isPresent()
                        || stored.rate(name).filter(Limit::paced).isPresent())
                .toList();
        Map<NameAndKey, KeyRow> keys = new HashMap<>();
        if (!withKeyRows.isEmpty()) {
            Set<String> wanted = Stream.concat(Stream.of(""), demands.stream().map(Demand::key))
                    .collect(Collectors.toSet());
            tables.limits()
                    .keys(withKeyRows, wanted)
                    .forEach(row -> keys.put(new NameAndKey(row.name(), row.key()), row));
        }
        return new EffectiveLimits(stored, stamp, demands, keys);
    }

    public StoredLimits stored() {
        return stored;
    }

    public Stamp stamp() {
        return stamp;
    }

    public Collection<Demand> demands() {
        return demands;
    }

    /** Returns all that a job or permit takes from. */
    public List<Quota> quotas(Demand demand) {
        List<Quota> quotas = new ArrayList<>();
        stored.limitsOf(demand.handler()).names().forEach(name -> quotas.addAll(quotasOf(name, demand.key())));
        Quota carried = demand.carried() == null ? null : Quota.carried(demand.handler(), demand.carried());
        if (carried != null && !quotas.contains(carried)) {
            quotas.add(carried);
        }
        return quotas;
    }

    /** Returns one name's quotas for a key; the last is the most particular. */
    public List<Quota> quotasOf(String name, String key) {
        Limit rate = stored.rate(name).orElse(null);
        Limit plan =
                plan(name, key).map(numbers -> Quota.renumbered(rate, numbers)).orElse(null);
        int concurrency = stored.concurrency(name);
        long declaredMax =
                stored.declaration(name).map(Declaration::rate).map(Limit::max).orElse(0L);
        List<String> members = stored.members(name);
        if (stored.perKey(name)) {
            return List.of(new Quota(name, members, key, plan != null ? plan : rate, concurrency, declaredMax));
        }
        List<Quota> quotas = new ArrayList<>(2);
        if (rate != null || concurrency > 0) {
            quotas.add(new Quota(name, members, null, rate, concurrency, declaredMax));
        }
        if (plan != null) {
            quotas.add(new Quota(name, members, key, plan, 0, declaredMax));
        }
        return quotas;
    }

    public Optional<Limit> plan(String name, String key) {
        return keyRow(name, key).map(KeyRow::plan);
    }

    /** Returns the longest pause that holds a job or permit. */
    public Optional<Obstacle> pause(Demand demand) {
        if (keys.isEmpty() && stored.pausedUntil(demand.handler()) <= stamp.now()) {
            return Optional.empty();
        }
        return stored.limitsOf(demand.handler()).names().stream()
                .flatMap(name -> Stream.of(
                        new Obstacle(
                                Reason.PAUSED,
                                name,
                                false,
                                stored.row(name).map(Row::pausedUntil).orElse(0L)),
                        new Obstacle(
                                Reason.PAUSED,
                                name,
                                true,
                                keyRow(name, demand.key())
                                        .map(KeyRow::pausedUntil)
                                        .orElse(0L))))
                .filter(pause -> pause.until() > stamp.now())
                .max(Obstacle.BY_LENGTH);
    }

    public Pace pace(Quota quota) {
        return keyRow(quota.name(), Objects.requireNonNullElse(quota.key(), ""))
                .map(KeyRow::pace)
                .orElse(Pace.NONE);
    }

    private Optional<KeyRow> keyRow(String name, String key) {
        return keys.isEmpty() ? Optional.empty() : Optional.ofNullable(keys.get(new NameAndKey(name, key)));
    }
}
