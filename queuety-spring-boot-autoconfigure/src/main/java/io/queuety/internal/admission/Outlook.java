package io.queuety.internal.admission;

import io.queuety.Limit;
import io.queuety.LimitStatus;
import io.queuety.internal.limit.Gauge;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.store.Backlog.LaneHead;
import io.queuety.internal.store.Backlog.Poll;
import io.queuety.internal.store.Limits;
import io.queuety.internal.store.Store;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The limits at one instant, for those who only ask. It takes no lock, and uses the arithmetic that admits jobs. */
public final class Outlook {

    /** What holds one job, and the gauges that it must pass. */
    public record Prospect(Optional<Obstacle> obstacle, List<Gauge> gauges) {}

    private final Store store;
    private final Tallies tallies;
    private final Poll poll;
    private final Catalog catalog;

    public Outlook(Engine engine) {
        this.store = engine.store();
        this.tallies = engine.tallies();
        this.poll = store.backlog().poll();
        this.catalog = engine.catalogs().at(poll.stamp());
    }

    public long now() {
        return poll.stamp().now();
    }

    public Catalog catalog() {
        return catalog;
    }

    /** Returns every lane that has a pending job, with its first job. */
    public List<LaneHead> lanes() {
        return poll.lanes();
    }

    public Prospect prospect(String handler, String key, long cost, boolean privileged, @Nullable Limit carried) {
        Terms terms = new Terms(store.limits(), catalog, now(), List.of(handler), List.of(key));
        List<Quota> quotas = terms.quotas(handler, key, carried);
        Usage usage = new Usage(store.counts(), tallies, terms, quotas);
        return new Prospect(
                longest(
                        terms.pause(handler, key),
                        new Openings(store.counts(), usage).obstacle(usage.gauges(quotas), cost, privileged)),
                usage.gauges(quotas));
    }

    /** Returns the status of each name for one key, which is empty for jobs without one. All are counted together. */
    public List<LimitStatus> statuses(Collection<String> names, String key) {
        Terms terms = new Terms(store.limits(), catalog, now(), names, List.of(key));
        Map<String, List<Quota>> quotas =
                names.stream().distinct().collect(Collectors.toMap(name -> name, name -> allQuotas(terms, name, key)));
        Usage usage = new Usage(
                store.counts(),
                tallies,
                terms,
                quotas.values().stream().flatMap(List::stream).toList());
        return names.stream()
                .map(name -> status(name, key, terms, usage, quotas.getOrDefault(name, List.of())))
                .toList();
    }

    static Optional<Obstacle> longest(Optional<Obstacle> one, Optional<Obstacle> other) {
        return Stream.concat(one.stream(), other.stream()).max(Obstacle.BY_LENGTH);
    }

    /** Adds the limits that the handler's waiting jobs carry. */
    private List<Quota> allQuotas(Terms terms, String name, String key) {
        Stream<Quota> carried = lanes().stream()
                .map(LaneHead::lane)
                .filter(lane -> lane.handler().equals(name))
                .flatMap(lane -> Stream.ofNullable(lane.limit()))
                .map(limit -> Quota.carried(name, limit));
        return Stream.concat(terms.quotas(name, key, null).stream(), carried)
                .distinct()
                .toList();
    }

    private LimitStatus status(String name, String key, Terms terms, Usage usage, List<Quota> quotas) {
        Optional<Gauge> own = terms.quotasOf(name, key).stream()
                .reduce((general, particular) -> particular)
                .map(usage::gauge);
        Optional<Obstacle> pause = terms.pause(name, key);
        Duration wait = longest(pause, new Openings(store.counts(), usage).obstacle(usage.gauges(quotas), 1, false))
                .map(obstacle -> obstacle.waitFrom(now()))
                .orElse(Duration.ZERO);
        return new LimitStatus(
                name,
                own.map(gauge -> gauge.quota().rate()),
                terms.plan(name, key).isPresent()
                        || catalog.row(name).map(Limits.Row::registered).isPresent(),
                own.map(Gauge::used).orElse(0L),
                own.map(Gauge::running).orElse(0),
                Optional.of(catalog.concurrency(name)).filter(most -> most > 0),
                pause.isPresent(),
                pause.flatMap(paused -> Micros.known(paused.until())),
                wait);
    }
}
