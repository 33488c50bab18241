package io.queuety.internal.admission;

import io.queuety.JobStatus;
import io.queuety.Outcome;
import io.queuety.Permit;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Gauge;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Claims.Claimant;
import io.queuety.internal.store.Claims.Locked;
import io.queuety.internal.store.Ending;
import io.queuety.internal.store.Endings;
import io.queuety.internal.store.Outage;
import io.queuety.internal.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Grants permits. A permit is a claim without a job, so it passes the same gauges and is counted like any run. */
public final class Permits {

    private static final Logger log = LoggerFactory.getLogger(Permits.class);

    private static final Duration LONGEST_OPEN = Duration.ofMinutes(5);

    /** A claim; or the use that refused one; or neither, where there is no limit. */
    private record Decision(List<Claim> claims, Supplier<Duration> retryAfter) {}

    private record Unclaimed(boolean granted, Duration retryAfter) implements Permit {

        @Override
        public void reportCost(long cost) {
            Bounds.cost(cost);
        }

        @Override
        public void close() {}
    }

    private final Engine engine;
    private final Store store;
    private final Declarations declarations;
    private final Wakeups wakeups;
    private final Set<OpenPermit> open = ConcurrentHashMap.newKeySet();
    private final Outage outage = new Outage("record permits");

    public Permits(Engine engine, Declarations declarations, Wakeups wakeups) {
        this.engine = engine;
        this.store = engine.store();
        this.declarations = declarations;
        this.wakeups = wakeups;
    }

    Permit tryAcquire(String name, String key, long cost) {
        Optional<Decision> decision = Optional.empty();
        while (decision.isEmpty()) {
            if (declarations.missingFrom(engine.catalogs().last(), name)) {
                declarations.sync();
            }
            while (engine.lease().valid().isEmpty()) {
                engine.lease().renew();
            }
            SortedSet<String> names =
                    new TreeSet<>(engine.catalogs().last().traits(name).names());
            decision = engine.held()
                    .claiming(
                            () -> store.claims().underLock(names, true, locked -> decide(locked, name, key, cost)),
                            made -> made.map(Decision::claims).orElse(List.of()));
        }
        if (decision.get().claims().isEmpty()) {
            Duration retryAfter = decision.get().retryAfter().get();
            return new Unclaimed(retryAfter.isZero(), retryAfter);
        }
        OpenPermit permit = new OpenPermit(decision.get().claims().get(0));
        open.add(permit);
        return permit;
    }

    /** Records the permits whose closing failed, and closes those left open; all of them if {@code closing}. */
    public void sweep(boolean closing) {
        for (OpenPermit permit : open) {
            boolean leaked = permit.ending == null && System.nanoTime() - permit.grantedAt > LONGEST_OPEN.toNanos();
            if (leaked) {
                log.warn(
                        "A permit of '{}' has been open for {}, and is closed now. Use try-with-resources.",
                        permit.claim.handler(),
                        LONGEST_OPEN);
            }
            if (closing || leaked || permit.ending != null) {
                permit.close();
            }
        }
    }

    /** Returns nothing where what was locked is no longer what must be. */
    private Optional<Decision> decide(Locked locked, String name, String key, long cost) {
        Catalog catalog = engine.catalogs().at(locked.stamp());
        OptionalLong lease = engine.lease().valid();
        if (lease.isEmpty()
                || declarations.missingFrom(catalog, name)
                || catalog.traits(name).names().stream()
                        .anyMatch(limit -> catalog.row(limit).isPresent()
                                && !locked.turns().containsKey(limit))) {
            return Optional.empty();
        }
        long now = locked.stamp().now();
        Terms terms = new Terms(store.limits(), catalog, now, List.of(name), List.of(key));
        List<Quota> quotas = terms.quotas(name, key, null);
        quotas.stream()
                .map(quota -> quota.neverFits(cost, true))
                .filter(Objects::nonNull)
                .findFirst()
                .ifPresent(reason -> {
                    throw new IllegalArgumentException(reason);
                });
        Usage usage = new Usage(store.counts(), engine.tallies(), terms, quotas);
        List<Gauge> gauges = usage.gauges(quotas);
        Optional<Obstacle> pause = terms.pause(name, key);
        if (pause.isPresent()
                || gauges.isEmpty()
                || gauges.stream().anyMatch(gauge -> gauge.refusal(cost, true) != null)) {
            return Optional.of(new Decision(
                    List.of(),
                    () -> Outlook.longest(pause, new Openings(store.counts(), usage).obstacle(gauges, cost, true))
                            .map(obstacle -> obstacle.waitFrom(now))
                            .orElse(Duration.ZERO)));
        }
        gauges.forEach(gauge -> gauge.take(cost));
        locked.savePaces(gauges.stream().filter(gauge -> gauge.quota().paced()).toList());
        return Optional.of(new Decision(
                List.of(locked.permit(name, key, cost, new Claimant(lease.getAsLong(), now, Set.of()))),
                () -> Duration.ZERO));
    }

    private final class OpenPermit implements Permit {

        private final Claim claim;
        private final long grantedAt = System.nanoTime();
        private volatile long cost;
        private volatile @Nullable Ending ending;

        OpenPermit(Claim claim) {
            this.claim = claim;
            this.cost = claim.cost();
        }

        @Override
        public boolean granted() {
            return true;
        }

        @Override
        public Duration retryAfter() {
            return Duration.ZERO;
        }

        @Override
        public void reportCost(long cost) {
            this.cost = Bounds.cost(cost);
            if (ending == null) {
                store(() -> store.endings().report(List.of(new Endings.Progress(claim, underWay(), cost))));
            }
        }

        @Override
        public void close() {
            if (!open.contains(this)) {
                return;
            }
            Ending end = Objects.requireNonNullElseGet(
                    ending,
                    () -> new Ending(
                            claim,
                            JobStatus.COMPLETED,
                            true,
                            Ending.KEEP_DUE,
                            new Ending.Ran(Outcome.COMPLETED, grantedAt, underWay(), System.nanoTime(), cost, null)));
            ending = end;
            store(() -> {
                store.endings().end(List.of(end));
                engine.held().ended(claim);
                open.remove(this);
                if (engine.catalogs().last().traits(claim.handler()).crowdable()) {
                    wakeups.everywhere();
                }
            });
        }

        private long underWay() {
            return Math.min(
                    System.nanoTime(),
                    grantedAt + engine.catalogs().last().traits(claim.handler()).startGraceNanos());
        }

        /** The call has been made, so a failure here must not fail the caller. The permit counts as running meanwhile. */
        private void store(Runnable write) {
            try {
                write.run();
                outage.succeeded();
            } catch (DataAccessException e) {
                outage.failed(e);
            }
        }
    }
}
