package io.queuety.actuate;

import io.queuety.CountFrom;
import io.queuety.Limit;
import io.queuety.LimitStatus;
import io.queuety.QueuetyRateLimiter;
import io.queuety.actuate.Snapshot.LimitState;
import io.queuety.actuate.Views.History;
import io.queuety.actuate.Views.KeyRow;
import io.queuety.actuate.Views.Status;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Reports;
import io.queuety.internal.store.Reports.Counting;
import io.queuety.internal.store.Reports.KeyUse;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A limit's use over time and its busiest keys. Both come from the log, so every process shows the same. */
final class LimitUse {

    private static final int INSTANTS = 120;
    private static final int WINDOWS_SHOWN = 3;
    private static final long SHORTEST_SPAN = Micros.of(Duration.ofMinutes(2));

    private final Reports reports;
    private final QueuetyRateLimiter limiter;
    private final Grants grants;

    LimitUse(Reports reports, QueuetyRateLimiter limiter, Grants grants) {
        this.reports = reports;
        this.limiter = limiter;
        this.grants = grants;
    }

    /** The history of a per-key limit is that of its busiest key. */
    record Detail(Optional<History> history, List<KeyRow> keys) {}

    Detail of(LimitState limit, Instant at, Optional<Duration> asked, int mostKeys) {
        if (!limit.restricts()) {
            return new Detail(Optional.empty(), List.of());
        }
        long now = Micros.of(at);
        Counting counting = counting(limit, limit.status());
        long span = asked.map(Micros::of).orElse(Math.max(SHORTEST_SPAN, WINDOWS_SHOWN * counting.window()));
        if (!limit.perKey()) {
            return new Detail(Optional.of(history(limit, limit.status(), null, now, span)), List.of());
        }
        List<KeyUse> keys = reports.busiestKeys(counting, now, mostKeys);
        List<LimitStatus> statuses =
                keys.stream().map(key -> status(limit, key)).toList();
        List<KeyRow> rows = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            rows.add(row(keys.get(i), statuses.get(i)));
        }
        History history = keys.isEmpty()
                ? history(limit, limit.status(), "", now, span)
                : history(limit, statuses.get(0), keys.get(0).key(), now, span);
        return new Detail(Optional.of(history), rows);
    }

    private LimitStatus status(LimitState limit, KeyUse key) {
        return key.key().isEmpty()
                ? limit.status()
                : limiter.status(limit.status().name(), key.key());
    }

    private KeyRow row(KeyUse use, LimitStatus status) {
        Optional<String> key = Optional.of(use.key()).filter(text -> !text.isEmpty());
        return new KeyRow(
                grants.key(key),
                key.isPresent() && !grants.keys(),
                Status.of(status, true, status.timeUntilAvailable()),
                use.pending());
    }

    private History history(LimitState limit, LimitStatus status, @Nullable String key, long now, long span) {
        long step = Math.max(1, span / INSTANTS);
        // Multiples of the step: other instants on every refresh would make the line flicker.
        long first = ((now - 1) / step - (INSTANTS - 1)) * step;
        List<Long> used = new ArrayList<>(reports.useOverTime(counting(limit, status), key, first, step, INSTANTS));
        List<Double> times = new ArrayList<>();
        for (int i = 0; i < INSTANTS; i++) {
            times.add((first + i * step) / 1e6);
        }
        times.add(now / 1e6);
        used.add(status.limit().isPresent() ? status.used() : status.running());
        return new History(times, used);
    }

    static Counting counting(LimitState limit, LimitStatus status) {
        // Permits are logged under the name that they were asked for, which may be the limit's own.
        Set<String> names = new HashSet<>(limit.handlers());
        names.add(status.name());
        if (status.limit().isEmpty()) {
            return new Counting(names, 0, false, true, false);
        }
        Limit rate = status.limit().orElseThrow();
        return new Counting(
                names,
                Micros.of(rate.window()),
                rate.countFrom() == CountFrom.START,
                rate.countFailures(),
                rate.weighted());
    }
}
