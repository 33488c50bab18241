package io.queuety.internal.admission;

import io.queuety.Explanation.Reason;
import io.queuety.Limit;
import io.queuety.internal.limit.Gauge;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Limits;
import io.queuety.internal.store.Limits.KeyRow;
import io.queuety.internal.store.Limits.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The quotas and pauses that hold for some handlers and keys at one instant. */
final class Terms {

    private record Id(String name, String key) {}

    private final Catalog catalog;
    private final long now;
    private final Map<Id, KeyRow> keys = new HashMap<>();

    Terms(Limits limits, Catalog catalog, long now, Collection<String> handlers, Collection<String> keys) {
        this.catalog = catalog;
        this.now = now;
        List<String> withKeyRows = handlers.stream()
                .flatMap(handler -> catalog.traits(handler).names().stream())
                .distinct()
                .filter(name ->
                        catalog.row(name).filter(row -> row.keysUntil() > now).isPresent()
                                || catalog.rate(name).filter(Limit::paced).isPresent())
                .toList();
        if (!withKeyRows.isEmpty()) {
            Set<String> wanted = new HashSet<>(keys);
            wanted.add("");
            limits.keys(withKeyRows, wanted).forEach(row -> this.keys.put(new Id(row.name(), row.key()), row));
        }
    }

    long now() {
        return now;
    }

    /** Returns all that a job or permit takes from. */
    List<Quota> quotas(String handler, String key, @Nullable Limit carried) {
        List<Quota> quotas = new ArrayList<>();
        catalog.traits(handler).names().forEach(name -> quotas.addAll(quotasOf(name, key)));
        if (carried != null && !quotas.contains(Quota.carried(handler, carried))) {
            quotas.add(Quota.carried(handler, carried));
        }
        return quotas;
    }

    /** Returns one name's quotas for a key; the last is the most particular. */
    List<Quota> quotasOf(String name, String key) {
        Limit rate = catalog.rate(name).orElse(null);
        Limit plan =
                plan(name, key).map(numbers -> Quota.renumbered(rate, numbers)).orElse(null);
        int concurrency = catalog.concurrency(name);
        long declaredMax =
                catalog.declaration(name).map(Declaration::rate).map(Limit::max).orElse(0L);
        List<String> members = catalog.members(name);
        if (catalog.perKey(name)) {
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

    Optional<Limit> plan(String name, String key) {
        return keyRow(name, key).map(KeyRow::plan);
    }

    /** Returns the longest pause that holds a job or permit. */
    Optional<Obstacle> pause(String handler, String key) {
        return catalog.traits(handler).names().stream()
                .flatMap(name -> Stream.of(
                        new Obstacle(
                                Reason.PAUSED,
                                name,
                                false,
                                catalog.row(name).map(Row::pausedUntil).orElse(0L)),
                        new Obstacle(
                                Reason.PAUSED,
                                name,
                                true,
                                keyRow(name, key).map(KeyRow::pausedUntil).orElse(0L))))
                .filter(pause -> pause.until() > now)
                .max(Obstacle.BY_LENGTH);
    }

    Gauge.Pace pace(Quota quota) {
        return keyRow(quota.name(), Objects.requireNonNullElse(quota.key(), ""))
                .map(KeyRow::pace)
                .orElse(Gauge.Pace.NONE);
    }

    private Optional<KeyRow> keyRow(String name, String key) {
        return keys.isEmpty() ? Optional.empty() : Optional.ofNullable(keys.get(new Id(name, key)));
    }
}
