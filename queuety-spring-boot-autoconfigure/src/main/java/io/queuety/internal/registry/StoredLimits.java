package io.queuety.internal.registry;

import io.queuety.CountFrom;
import io.queuety.Limit;
import io.queuety.QuotaProvider;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Bulk;
import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Feedback;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Ledger;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.Pool;
import io.queuety.internal.limit.Prices;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.limit.Terms;
import io.queuety.internal.limit.Way;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Leases;
import io.queuety.internal.store.Limits.Row;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** Every stored declaration, registered limit and pause, at one revision. */
public final class StoredLimits {

    /** How long log rows stay after their window. A remembered tally subtracts them as they leave it, so it must outlast one. */
    public static final long WINDOW_MARGIN = 300 * Micros.SECOND;

    private static final int MOST_COMBINATIONS = 10_000;

    private final Map<String, Row> rows = new LinkedHashMap<>();
    private final Map<String, List<String>> takers = new HashMap<>();
    private final Map<String, String> groups = new HashMap<>();
    private final Map<String, HandlerLimits> byHandler = new HashMap<>();
    private final Map<List<?>, HandlerLimits> withNamed = new ConcurrentHashMap<>();
    private final Map<String, Limit> rates = new ConcurrentHashMap<>();
    private final Set<String> members = new HashSet<>();
    private final long revision;

    private StoredLimits(long revision) {
        this.revision = revision;
    }

    static StoredLimits of(List<Row> rows) {
        StoredLimits limits =
                new StoredLimits(rows.stream().mapToLong(Row::revision).sum());
        rows.stream().sorted(Comparator.comparing(Row::name)).forEach(row -> limits.rows.put(row.name(), row));
        limits.rows.keySet().forEach(name -> limits.inForce(name).ifPresent(rate -> limits.rates.put(name, rate)));
        limits.rows.keySet().forEach(name -> limits.members.addAll(limits.membersOf(name)));
        limits.rows.keySet().forEach(limits::connect);
        limits.rows.keySet().forEach(name -> limits.byHandler.put(name, limits.summarize(name, List.of())));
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
        return Optional.ofNullable(rates.get(name));
    }

    /** Returns the rate in force, in its period at an instant if it resets. */
    public Optional<Limit> rate(String name, long now) {
        Limit rate = rates.get(name);
        return rate == null || rate.nextReset().isEmpty()
                ? Optional.ofNullable(rate)
                : Optional.ofNullable(rates.computeIfPresent(name, (same, last) -> last.at(Micros.instant(now))));
    }

    /** Returns the max that a name is declared with, whatever is registered, or 0. */
    public long declaredMax(String name) {
        return declaration(name).map(Declaration::rate).map(Limit::max).orElse(0L);
    }

    public boolean weighted(String name) {
        return rate(name).filter(Limit::weighted).isPresent();
    }

    /** Returns whether any of a lane's limits weighs its jobs' costs. */
    public boolean weighted(Lane lane) {
        return limitsOf(lane).reach().stream().anyMatch(this::weighted);
    }

    public Optional<String> unit(String name) {
        return rate(name).flatMap(Limit::unit);
    }

    /** Returns the end of a name's own pause, or 0. */
    public long pausedUntil(String name) {
        return row(name).map(Row::pausedUntil).orElse(0L);
    }

    /** Returns whether any key of a name may have a plan, a pause, a report or waiting callers at an instant. */
    public boolean hasKeyRows(String name, long now) {
        return row(name).filter(row -> row.hasKeyRows(now)).isPresent();
    }

    public boolean ordered(String handler) {
        return handler(handler).filter(Declaration.OfHandler::ordered).isPresent();
    }

    public Optional<Bulk> bulk(String handler) {
        return handler(handler).map(Declaration.OfHandler::bulk);
    }

    /** Returns the units that count requests. A bulk run takes from them once, however many jobs it has. */
    public Set<String> requestUnits(Demand demand) {
        Set<String> units = new HashSet<>(Set.of(QuotaProvider.REQUESTS));
        limitsOf(demand).reach().stream()
                .flatMap(name -> provider(name).stream())
                .flatMap(provider -> provider.counts().stream())
                .filter(count -> count.measure() == QuotaProvider.Measure.REQUESTS)
                .forEach(count -> units.add(count.unit()));
        return units;
    }

    /** Returns the {@code expireAfter} of a handler's jobs that have none of their own, or 0. */
    public long expireAfter(String handler) {
        return handler(handler).map(Declaration.OfHandler::expireAfter).orElse(0L);
    }

    /** Returns a due time before which all of a lane's jobs have expired by now, or 0. */
    public long expiredBefore(Lane lane, long now) {
        long length = lane.expireAfter() > 0 ? lane.expireAfter() : expireAfter(lane.handler());
        return length == 0 ? 0 : now - length + 1;
    }

    /** Returns whether a job of a lane is due and has expired. */
    public boolean hasExpired(Lane lane, Candidate job, long now) {
        return job.runAt() <= now && job.expiry().deadline(expireAfter(lane.handler())) <= now;
    }

    public Feedback feedback(String name) {
        Feedback declared = declaration(name).map(Declaration::feedback).orElse(Feedback.NONE);
        return declared.breaker() == null && members.contains(name)
                ? new Feedback(declared.headers(), Feedback.Breaker.OF_MEMBER, declared.metering())
                : declared;
    }

    public Terms terms(String name) {
        return declaration(name).map(Declaration::terms).orElse(Terms.NONE);
    }

    /** Returns the members of a pool, or none for any other name. */
    public List<String> membersOf(String name) {
        Pool pool = terms(name).pool();
        return pool == null ? List.of() : pool.members();
    }

    public boolean isBudget(String name) {
        return rate(name)
                .filter(rate -> rate.units().containsKey(Prices.MICROS))
                .isPresent();
    }

    /** Returns the row of a demand's key in the first of its budgets that holds for each key. */
    public Optional<NameAndKey> budgetOfKey(Demand demand) {
        HandlerLimits limits = limitsOf(demand);
        return !limits.units().contains(Prices.MICROS)
                ? Optional.empty()
                : limits.names().stream()
                        .filter(name -> isBudget(name)
                                && perKey(name)
                                && !demand.key(name).isEmpty())
                        .findFirst()
                        .map(name -> new NameAndKey(name, demand.key(name)));
    }

    /** Returns the ways in which a demand may start, in the order in which they are tried. */
    public List<Way> ways(Demand demand) {
        List<Way> ways = List.of(Way.of(demand));
        for (String name : limitsOf(demand).pools()) {
            Pool pool = terms(name).pool();
            if (pool != null && !demand.chosen().containsKey(name)) {
                ways = ways.stream()
                        .flatMap(way -> pool.members().stream().map(member -> way.choosing(name, pool, member)))
                        .toList();
            }
        }
        return ways;
    }

    /** Says what is wrong with a demand's keys, pools or money. A key for a limit that is lifted does no harm. */
    public Optional<String> misfit(Demand demand, Cost cost) {
        HandlerLimits limits = limitsOf(demand);
        if (limits.pools().size() > Bounds.POOLS_A_JOB) {
            return Optional.of("It has the pools " + limits.pools() + ", and the limit is " + Bounds.POOLS_A_JOB
                    + ". Name fewer.");
        }
        return demand.keys().byLimit().keySet().stream()
                .filter(name -> !limits.reach().contains(name)
                        && (declaration(name).isEmpty()
                                || restricts(name)
                                || handler(name).isPresent()))
                .findFirst()
                .map(name -> "It has a key for '" + name + "', which is not among its limits " + limits.reach()
                        + ". Correct the name, or add that limit.")
                .or(() -> cost.units().containsKey(Prices.MICROS) ? Optional.empty() : unpriced(ways(demand)));
    }

    /** Says why work that gives no cost in money is refused, if one of these ways has a budget and no price. */
    public Optional<String> unpriced(List<Way> ways) {
        for (Way way : ways) {
            HandlerLimits limits = limitsOf(way.demand());
            if (limits.prices().isEmpty() && limits.units().contains(Prices.MICROS)) {
                return limits.names().stream()
                        .filter(this::isBudget)
                        .findFirst()
                        .map(
                                budget -> "It is under the budget '" + budget + "', and none of its limits "
                                        + limits.names()
                                        + " has prices, so it would run for free. Give its provider's limit prices and list that among its limits, or give it a cost(\"micros\", n).");
            }
        }
        return Optional.empty();
    }

    /** Returns whether a name has a rate, a concurrency, a breaker or terms of its own. */
    public boolean restricts(String name) {
        return rates.containsKey(name)
                || concurrency(name) > 0
                || feedback(name).breaker() != null
                || !terms(name).equals(Terms.NONE);
    }

    /** Returns the first of these names that no process has declared or registered. */
    public Optional<String> undefined(List<String> names) {
        return names.stream()
                .filter(name -> declaration(name).isEmpty() && !rates.containsKey(name))
                .findFirst();
    }

    /** Returns the handlers that name a limit, and the limit's own name. */
    public List<String> takers(String name) {
        return takers.getOrDefault(name, List.of(name));
    }

    public Optional<QuotaProvider> provider(String name) {
        return Optional.ofNullable(feedback(name).metering()).map(Feedback.Metering::provider);
    }

    /** Returns the ledger that a name's max counts. Under a provider, that is one of calls and not of runs. */
    public Ledger ledger(String name) {
        return new Ledger(
                name,
                provider(name).isPresent() ? QuotaProvider.REQUESTS : unit(name).orElse(""));
    }

    /** Returns the units of a name's {@code units} and of its provider. */
    public List<String> units(String name) {
        Set<String> units =
                new TreeSet<>(rate(name).map(Limit::units).orElse(Map.of()).keySet());
        provider(name).ifPresent(provider -> {
            units.add(QuotaProvider.REQUESTS);
            provider.counts().forEach(count -> units.add(count.unit()));
        });
        return List.copyOf(units);
    }

    /** Returns whether a ledger counts a provider's calls. A run's entry there only sets room aside for its first. */
    public boolean countsCalls(Ledger ledger) {
        return !ledger.unit().isEmpty() && provider(ledger.name()).isPresent();
    }

    /** Returns where a run is entered under these names. Limits that jobs carry count a handler's plain ledger. */
    public List<Ledger> ledgers(List<String> names) {
        return names.stream()
                .filter(rows::containsKey)
                .flatMap(this::ledgers)
                .distinct()
                .toList();
    }

    private Stream<Ledger> ledgers(String name) {
        boolean countsRuns = handler(name).isPresent()
                || (provider(name).isPresent()
                        && (concurrency(name) > 0 || feedback(name).breaker() != null));
        return Stream.concat(
                countsRuns ? Stream.of(Ledger.plain(name), ledger(name)) : Stream.of(ledger(name)),
                units(name).stream().map(unit -> new Ledger(name, unit)));
    }

    /** Takes a handler's name, or the name that a permit asks for. */
    public HandlerLimits limitsOf(String handler) {
        HandlerLimits known = byHandler.get(handler);
        return known != null ? known : summarize(handler, List.of());
    }

    public HandlerLimits limitsOf(Lane lane) {
        return limitsOf(lane.handler(), lane.limits());
    }

    public HandlerLimits limitsOf(Demand demand) {
        return limitsOf(
                demand.handler(),
                demand.chosen().isEmpty()
                        ? demand.limits()
                        : Stream.concat(demand.limits().stream(), demand.chosen().values().stream())
                                .toList());
    }

    public HandlerLimits limitsOf(Claim claim) {
        return limitsOf(claim.demand());
    }

    /** Returns a lane's queue, where its dispatch left that to the handler. */
    public String queue(String handler, String queue) {
        return queue.isEmpty()
                ? handler(handler).map(Declaration.OfHandler::queue).orElse(Declaration.DEFAULT_QUEUE)
                : queue;
    }

    /** Returns whether a worker takes a lane's jobs. */
    public boolean isServedBy(Lane lane, Leases.Holder worker) {
        return worker.serves(lane.handler(), queue(lane.handler(), lane.queue()))
                && worker.decrypts(lane.encryptedBy());
    }

    /** Returns the longer of a limit's declared window and the one in force, or 0. */
    public long longestWindow(String name, long now) {
        return Stream.of(rate(name, now), declaration(name).map(Declaration::rate))
                .flatMap(Optional::stream)
                .mapToLong(rate -> Micros.of(rate.window()))
                .reduce(0, Math::max);
    }

    /** Returns the longest window among the plans of a name's keys, or 0 if none has a plan. */
    public long longestPlan(String name) {
        return row(name).map(Row::longestPlan).orElse(0L);
    }

    /** Returns how far back a name's log surely reaches. */
    public long logKept(String name, long now) {
        long window = Math.max(longestWindow(name, now), longestPlan(name));
        return Math.max(
                declaration(name).map(Declaration::retention).orElse(0L), window == 0 ? 0 : window + WINDOW_MARGIN);
    }

    /** Returns the longest sliding window that any key of a name may have. */
    public long longestWindowOfAnyKey(String name) {
        return Math.max(rate(name).map(rate -> Micros.of(rate.window())).orElse(0L), longestPlan(name));
    }

    /** Returns whether claims would stop reading a name's key rows before an instant. */
    public boolean needsKeysReadUntil(String name, long until) {
        return feedback(name).equals(Feedback.NONE) && !hasKeyRows(name, until);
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

    /** Returns until when a pause holds all of a lane's jobs. A limit that nobody has defined yet holds them too. */
    public long heldUntil(Lane lane) {
        return lane.limits().isEmpty() || undefined(lane.limits()).isEmpty()
                ? most(limitsOf(lane), Row::pausedUntil)
                : Micros.NEVER;
    }

    /** Returns whether a lane's jobs need their limits' locks to start. */
    public boolean isLimited(Lane lane, long now) {
        HandlerLimits limits = limitsOf(lane);
        return lane.limit() != null
                || limits.limited()
                || ordered(lane.handler())
                || bulk(lane.handler()).isPresent()
                || (lane.keyed() && most(limits, row -> row.hasKeyRows(now) ? 1 : 0) > 0);
    }

    public boolean perKey(String name) {
        return declaration(name).map(Declaration::perKey).orElse(false);
    }

    /** Returns where a provider's word on a run of this key is stored: for the key only where the limit is per key. */
    public NameAndKey rowOf(String name, String key) {
        return new NameAndKey(name, perKey(name) ? key : "");
    }

    long most(HandlerLimits limits, ToLongFunction<Row> value) {
        long most = 0;
        for (String name : limits.names()) {
            Row row = rows.get(name);
            most = row == null ? most : Math.max(most, value.applyAsLong(row));
        }
        return most;
    }

    /** Takes the limits that the jobs name themselves. */
    public HandlerLimits limitsOf(String handler, List<String> named) {
        if (named.isEmpty()) {
            return limitsOf(handler);
        }
        if (withNamed.size() >= MOST_COMBINATIONS) {
            withNamed.clear();
        }
        return withNamed.computeIfAbsent(List.of(handler, named), both -> summarize(handler, named));
    }

    private Optional<Limit> inForce(String name) {
        Optional<Limit> declared = declaration(name).map(Declaration::rate);
        return row(name)
                .map(Row::registered)
                .map(numbers -> Quota.renumbered(declared.orElse(null), numbers).perKey(perKey(name)))
                .or(() -> declared)
                .map(rate -> withUnits(rate, row(name).map(Row::registeredUnits).orElse(Map.of()), name));
    }

    /** Returns a limit with some units' numbers replaced. A unit that a deploy has dropped stays dropped. */
    Limit withUnits(Limit rate, Map<String, Long> numbers, String name) {
        if (numbers.isEmpty()) {
            return rate;
        }
        Map<String, Long> units = new HashMap<>(numbers);
        units.keySet()
                .removeIf(unit ->
                        !rate.units().containsKey(unit) && provider(name).isEmpty());
        rate.units().forEach(units::putIfAbsent);
        return rate.units(units);
    }

    private List<String> namesOf(String name) {
        return Stream.concat(Stream.of(name), declaration(name).map(Declaration::limits).orElse(List.of()).stream())
                .distinct()
                .toList();
    }

    private List<String> withMembers(List<String> names) {
        return Stream.concat(
                        names.stream(),
                        names.stream()
                                .flatMap(name -> membersOf(name).stream())
                                .flatMap(member -> namesOf(member).stream()))
                .distinct()
                .toList();
    }

    private void connect(String name) {
        for (String limit : withMembers(namesOf(name))) {
            takers.computeIfAbsent(limit, each -> new ArrayList<>()).add(name);
            join(name, limit);
        }
    }

    private void join(String name, String other) {
        if (!group(name).equals(group(other))) {
            groups.put(group(name), group(other));
        }
    }

    private HandlerLimits summarize(String handler, List<String> named) {
        List<String> own = namesOf(handler);
        List<String> names = Stream.concat(own.stream(), named.stream().flatMap(name -> namesOf(name).stream()))
                .distinct()
                .toList();
        List<String> reach = withMembers(names);
        List<Limit> all =
                reach.stream().map(this::rate).flatMap(Optional::stream).toList();
        boolean restricted = own.stream().anyMatch(this::restricts);
        boolean shared = withMembers(own).stream()
                .flatMap(limit -> takers(limit).stream())
                .anyMatch(taker -> !taker.equals(handler) && handler(taker).isPresent());
        // Jobs that have only their handler in common do not compete, so one that is held is no reason to look at
        // another.
        List<String> competing = new ArrayList<>(named);
        if (named.isEmpty() || restricted) {
            competing.add(shared ? 0 : named.size(), handler);
        }
        List<Ledger> ledgers = ledgers(names).stream()
                .filter(ledger -> !ledger.equals(Ledger.plain(handler)))
                .toList();
        boolean followsRuns = reach.stream()
                .anyMatch(name -> concurrency(name) > 0 || !feedback(name).equals(Feedback.NONE));
        List<String> units =
                names.stream().flatMap(name -> units(name).stream()).distinct().toList();
        List<String> metered =
                names.stream().filter(name -> provider(name).isPresent()).toList();
        return new HandlerLimits(
                names,
                competing.stream().map(this::group).distinct().toList(),
                ledgers,
                restricted || !named.isEmpty() || !ledgers.isEmpty(),
                shared || !named.isEmpty(),
                followsRuns || ordered(handler) || !units.isEmpty(),
                followsRuns
                        || all.stream().anyMatch(Limit::paced)
                        || (!metered.isEmpty() && names.stream().anyMatch(this::isBudget)),
                all.stream()
                        .filter(rate -> rate.countFrom() == CountFrom.START)
                        .mapToLong(rate -> Micros.of(rate.window()))
                        .min()
                        .orElse(Micros.NEVER),
                names.stream().filter(name -> feedback(name).breaker() != null).toList(),
                units,
                metered,
                names.stream().filter(name -> terms(name).pool() != null).toList(),
                reach,
                names.stream().map(name -> terms(name).prices()).reduce(Prices.NONE, Prices::and));
    }
}
