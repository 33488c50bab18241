package io.queuety.actuate;

import io.queuety.CountFrom;
import io.queuety.Limit;
import io.queuety.LimitStatus;
import io.queuety.actuate.Snapshot.LimitState;
import io.queuety.actuate.Views.History;
import io.queuety.actuate.Views.KeyRow;
import io.queuety.actuate.Views.Status;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Reports;
import io.queuety.internal.store.Reports.Counting;
import io.queuety.internal.store.Reports.KeyUse;
import io.queuety.internal.store.Reports.Takers;
import io.queuety.internal.usage.ClusterView;
import io.queuety.internal.usage.LimitInspector;
import io.queuety.internal.usage.LimitInspector.Inspection;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A limit's use over time and its busiest keys. Both come from the log, so every process shows the same. */
final class LimitUse {

    private static final int INSTANTS = 120;
    private static final int WINDOWS_SHOWN = 3;
    private static final long SHORTEST_SPAN = Micros.of(Duration.ofMinutes(2));

    private final Reports reports;
    private final LimitInspector inspector;
    private final Grants grants;

    LimitUse(Reports reports, LimitInspector inspector, Grants grants) {
        this.reports = reports;
        this.inspector = inspector;
        this.grants = grants;
    }

    /** The history of a per-key limit is that of its busiest key. A limit that is only a breaker has none. */
    record Detail(Optional<History> history, List<KeyRow> keys) {}

    Detail of(LimitState limit, Instant at, Optional<Duration> asked, int mostKeys) {
        if (!limit.restricts()) {
            return new Detail(Optional.empty(), List.of());
        }
        long now = Micros.of(at);
        Counting counting = counting(limit, limit.status());
        long span = asked.map(Micros::of).orElse(Math.max(SHORTEST_SPAN, WINDOWS_SHOWN * counting.window()));
        if (!limit.perKey()) {
            return new Detail(history(limit, limit.status(), null, now, span), List.of());
        }
        // SQL has no empty list, and a limit that only jobs name has no handlers.
        Takers takers = new Takers(
                limit.handlers().isEmpty() ? List.of(limit.status().name()) : limit.handlers(),
                limit.backlog().named());
        List<KeyUse> keys = reports.busiestKeys(counting, takers, now, mostKeys);
        if (keys.isEmpty()) {
            return new Detail(history(limit, limit.status(), "", now, span), List.of());
        }
        ClusterView view = inspector.view();
        List<String> name = List.of(limit.status().name());
        List<Inspection> states = keys.stream()
                .map(key -> inspector.inspect(view, name, key.key()).get(0))
                .toList();
        List<KeyRow> rows = new ArrayList<>();
        for (int i = 0; i < keys.size(); i++) {
            rows.add(row(keys.get(i), states.get(i)));
        }
        return new Detail(history(limit, states.get(0).status(), keys.get(0).key(), now, span), rows);
    }

    private KeyRow row(KeyUse use, Inspection state) {
        Optional<String> key = Optional.of(use.key()).filter(text -> !text.isEmpty());
        return new KeyRow(
                grants.key(key),
                key.isPresent() && !grants.keys(),
                Status.of(state.status(), state.provider(), true, state.status().timeUntilAvailable()),
                use.pending());
    }

    private Optional<History> history(LimitState limit, LimitStatus status, @Nullable String key, long now, long span) {
        if (status.limit().isEmpty() && status.concurrency().isEmpty()) {
            return Optional.empty();
        }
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
        return Optional.of(new History(times, used));
    }

    static Counting counting(LimitState limit, LimitStatus status) {
        if (status.limit().isEmpty()) {
            return new Counting(limit.members(), 0, null, false, true, false);
        }
        Limit rate = status.limit().orElseThrow();
        boolean slides = rate.resets().isEmpty();
        return new Counting(
                limit.members(),
                Micros.of(rate.window()),
                slides ? null : instant -> lastReset(rate, instant),
                slides && rate.countFrom() == CountFrom.START,
                rate.countFailures(),
                rate.weighted());
    }

    private static long lastReset(Limit rate, long instant) {
        Limit then = rate.at(Micros.instant(instant));
        return Micros.of(then.nextReset().orElseThrow().minus(then.window()));
    }
}
