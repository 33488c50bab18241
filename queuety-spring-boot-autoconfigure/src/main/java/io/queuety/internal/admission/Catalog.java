package io.queuety.internal.admission;

import io.queuety.CountFrom;
import io.queuety.Limit;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Limits.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Every stored declaration, registered limit and pause, at one revision. */
public final class Catalog {

    /**
     * What follows for a handler from all of its limits.
     *
     * @param names its own name, and those of the limits that it names
     * @param limited whether any has a rate or a concurrency
     * @param shared whether another handler takes from any
     * @param crowdable whether any has a concurrency, so that the end of a run makes room at once
     * @param paced whether any is paced
     * @param startWindow the shortest window that counts from the start, or {@link Micros#NEVER}
     */
    public record Traits(
            List<String> names, boolean limited, boolean shared, boolean crowdable, boolean paced, long startWindow) {

        /**
         * Returns how long after it was called a handler counts as under way. Its thread may be held up before its
         * first line, and a window that began earlier would end too soon. It costs half a percent of the rate.
         */
        public long startGraceNanos() {
            return TimeUnit.MICROSECONDS.toNanos(Math.min(startWindow / 200, 100 * Micros.MILLISECOND));
        }
    }

    private final Map<String, Row> rows = new TreeMap<>();
    private final Map<String, List<String>> members = new HashMap<>();
    private final Map<String, String> groups = new HashMap<>();
    private final Map<String, Traits> traits = new HashMap<>();
    private final Map<String, Row> byName;
    private final long revision;

    Catalog(List<Row> stored) {
        stored.forEach(row -> rows.put(row.name(), row));
        this.byName = Map.copyOf(rows);
        this.revision = stored.stream().mapToLong(Row::revision).sum();
        for (String name : rows.keySet()) {
            for (String limit : namesOf(name)) {
                members.computeIfAbsent(limit, each -> new ArrayList<>()).add(name);
                if (!group(limit).equals(group(name))) {
                    groups.put(group(name), group(limit));
                }
            }
        }
        rows.keySet().forEach(name -> traits.put(name, traitsOf(name)));
    }

    long revision() {
        return revision;
    }

    /** Returns what is stored, in the order of the names. */
    public Collection<Row> rows() {
        return Collections.unmodifiableCollection(rows.values());
    }

    public Optional<Row> row(String name) {
        return Optional.ofNullable(byName.get(name));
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

    public Traits traits(String name) {
        Traits known = traits.get(name);
        return known != null ? known : traitsOf(name);
    }

    /** Returns a lane's queue, where its dispatch left that to the handler. */
    public String queue(String handler, String queue) {
        return queue.isEmpty()
                ? handler(handler).map(Declaration.OfHandler::queue).orElse(Declaration.DEFAULT_QUEUE)
                : queue;
    }

    /** Returns the longest window that counts this name's runs. */
    public long longestWindow(String name) {
        return traits(name).names().stream()
                .flatMap(limit -> Stream.of(rate(limit), declaration(limit).map(Declaration::rate))
                        .flatMap(Optional::stream)
                        .map(rate -> Micros.of(rate.window())))
                .reduce(most(name, Row::longestWindow), Math::max);
    }

    /** Returns a name that is the same for all handlers that limits connect. */
    String group(String name) {
        String group = name;
        for (String parent = groups.get(group); parent != null; parent = groups.get(group)) {
            group = parent;
        }
        return group;
    }

    int concurrency(String name) {
        return declaration(name).map(Declaration::concurrency).orElse(0);
    }

    boolean perKey(String name) {
        return declaration(name).map(Declaration::perKey).orElse(false);
    }

    long pausedUntil(String handler) {
        return most(handler, Row::pausedUntil);
    }

    /** Returns whether a lane's jobs need the limits' locks to start. */
    boolean gated(Lane lane, long now) {
        return lane.limit() != null
                || traits(lane.handler()).limited()
                || (lane.keyed() && most(lane.handler(), Row::keysUntil) > now);
    }

    private long most(String handler, ToLongFunction<Row> value) {
        long most = 0;
        for (String name : traits(handler).names()) {
            Row row = byName.get(name);
            most = row == null ? most : Math.max(most, value.applyAsLong(row));
        }
        return most;
    }

    private List<String> namesOf(String name) {
        return Stream.concat(Stream.of(name), declaration(name).map(Declaration::limits).orElse(List.of()).stream())
                .distinct()
                .toList();
    }

    private Traits traitsOf(String name) {
        List<String> names = namesOf(name);
        List<Limit> rates =
                names.stream().map(this::rate).flatMap(Optional::stream).toList();
        boolean crowdable = names.stream().anyMatch(limit -> concurrency(limit) > 0);
        boolean shared = names.stream()
                .flatMap(limit -> members(limit).stream())
                .anyMatch(member -> !member.equals(name) && handler(member).isPresent());
        return new Traits(
                names,
                crowdable || !rates.isEmpty(),
                shared,
                crowdable,
                rates.stream().anyMatch(Limit::paced),
                rates.stream()
                        .filter(rate -> rate.countFrom() == CountFrom.START)
                        .mapToLong(rate -> Micros.of(rate.window()))
                        .min()
                        .orElse(Micros.NEVER));
    }
}
