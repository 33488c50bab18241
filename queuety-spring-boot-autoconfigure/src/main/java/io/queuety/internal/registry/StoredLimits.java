package io.queuety.internal.registry;

import io.queuety.CountFrom;
import io.queuety.Limit;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Leases;
import io.queuety.internal.store.Limits.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Every stored declaration, registered limit and pause, at one revision. */
public final class StoredLimits {

    private final Map<String, Row> rows = new LinkedHashMap<>();
    private final Map<String, List<String>> members = new HashMap<>();
    private final Map<String, String> groups = new HashMap<>();
    private final Map<String, HandlerLimits> byHandler = new HashMap<>();
    private final long revision;

    private StoredLimits(long revision) {
        this.revision = revision;
    }

    static StoredLimits of(List<Row> rows) {
        StoredLimits limits =
                new StoredLimits(rows.stream().mapToLong(Row::revision).sum());
        rows.stream().sorted(Comparator.comparing(Row::name)).forEach(row -> limits.rows.put(row.name(), row));
        limits.rows.keySet().forEach(limits::connect);
        limits.rows.keySet().forEach(name -> limits.byHandler.put(name, limits.summarize(name)));
        return limits;
    }

    public long revision() {
        return revision;
    }

    /** Returns what is stored, in the order of the names. */
    public Collection<Row> rows() {
        return Collections.unmodifiableCollection(rows.values());
    }

    public Optional<Row> row(String name) {
        return Optional.ofNullable(rows.get(name));
    }

    public Optional<Declaration> declaration(String name) {
        return row(name).map(Row::declaration);
    }

    public Optional<Declaration.OfHandler> handler(String name) {
        return declaration(name).map(Declaration::handler);
    }

    /** Returns the rate in force: the declared one, with any registered numbers. */
    public Optional<Limit> rate(String name) {
        Optional<Limit> declared = declaration(name).map(Declaration::rate);
        return row(name)
                .map(Row::registered)
                .map(numbers -> Quota.renumbered(declared.orElse(null), numbers).perKey(perKey(name)))
                .or(() -> declared);
    }

    /** Returns the names whose runs count towards a limit, its own included. */
    public List<String> members(String name) {
        return members.getOrDefault(name, List.of(name));
    }

    /** Takes a handler's name, or the name that a permit asks for. */
    public HandlerLimits limitsOf(String handler) {
        HandlerLimits known = byHandler.get(handler);
        return known != null ? known : summarize(handler);
    }

    /** Returns a lane's queue, where its dispatch left that to the handler. */
    public String queue(String handler, String queue) {
        return queue.isEmpty()
                ? handler(handler).map(Declaration.OfHandler::queue).orElse(Declaration.DEFAULT_QUEUE)
                : queue;
    }

    /** Returns whether a worker takes a lane's jobs. */
    public boolean isServedBy(Lane lane, Leases.Holder worker) {
        return worker.serves(lane.handler(), queue(lane.handler(), lane.queue()));
    }

    /** Returns the longer of a limit's declared window and its registered one, or 0. */
    public long longestWindow(String name) {
        return Stream.of(rate(name), declaration(name).map(Declaration::rate))
                .flatMap(Optional::stream)
                .mapToLong(rate -> Micros.of(rate.window()))
                .reduce(0, Math::max);
    }

    /** Returns a name that is the same for all handlers that limits connect. */
    public String group(String name) {
        String group = name;
        for (String parent = groups.get(group); parent != null; parent = groups.get(group)) {
            group = parent;
        }
        return group;
    }

    public int concurrency(String name) {
        return declaration(name).map(Declaration::concurrency).orElse(0);
    }

    public long pausedUntil(String handler) {
        return most(handler, Row::pausedUntil);
    }

    /** Returns whether a lane's jobs need their limits' locks to start. */
    public boolean isLimited(Lane lane, long now) {
        return lane.limit() != null
                || limitsOf(lane.handler()).limited()
                || (lane.keyed() && most(lane.handler(), Row::keysUntil) > now);
    }

    boolean perKey(String name) {
        return declaration(name).map(Declaration::perKey).orElse(false);
    }

    private long most(String handler, ToLongFunction<Row> value) {
        long most = 0;
        for (String name : limitsOf(handler).names()) {
            Row row = rows.get(name);
            most = row == null ? most : Math.max(most, value.applyAsLong(row));
        }
        return most;
    }

    private List<String> namesOf(String name) {
        return Stream.concat(Stream.of(name), declaration(name).map(Declaration::limits).orElse(List.of()).stream())
                .distinct()
                .toList();
    }

    private void connect(String name) {
        for (String limit : namesOf(name)) {
            members.computeIfAbsent(limit, each -> new ArrayList<>()).add(name);
            if (!group(limit).equals(group(name))) {
                groups.put(group(name), group(limit));
            }
        }
    }

    private HandlerLimits summarize(String name) {
        List<String> names = namesOf(name);
        List<Limit> rates =
                names.stream().map(this::rate).flatMap(Optional::stream).toList();
        boolean hasConcurrency = names.stream().anyMatch(limit -> concurrency(limit) > 0);
        boolean shared = names.stream()
                .flatMap(limit -> members(limit).stream())
                .anyMatch(member -> !member.equals(name) && handler(member).isPresent());
        return new HandlerLimits(
                names,
                hasConcurrency || !rates.isEmpty(),
                shared,
                hasConcurrency,
                rates.stream().anyMatch(Limit::paced),
                rates.stream()
                        .filter(rate -> rate.countFrom() == CountFrom.START)
                        .mapToLong(rate -> Micros.of(rate.window()))
                        .min()
                        .orElse(Micros.NEVER));
    }
}
