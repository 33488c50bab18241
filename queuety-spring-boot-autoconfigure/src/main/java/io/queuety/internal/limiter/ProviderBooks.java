package io.queuety.internal.limiter;

import io.queuety.PermitRefusedException;
import io.queuety.QuotaProvider;
import io.queuety.QuotaProvider.Count;
import io.queuety.QuotaProvider.Measure;
import io.queuety.internal.claim.Wakeups;
import io.queuety.internal.completion.RetryAfter;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Keys;
import io.queuety.internal.limit.Learned;
import io.queuety.internal.limit.Ledger;
import io.queuety.internal.limit.Meter;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.Prices;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.provider.HeaderReading;
import io.queuety.internal.provider.ProviderAnswer;
import io.queuety.internal.provider.Rebuff;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Admission;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.LazyThread;
import io.queuety.internal.store.Outage;
import io.queuety.internal.store.Running;
import io.queuety.internal.store.Stamp;
import io.queuety.internal.store.Store;
import io.queuety.internal.store.Transaction;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.springframework.dao.DataAccessException;

/** Stores what calls and runs teach: providers' numbers, their refusals, and handlers' estimates. A failure to do so fails no job. */
public final class ProviderBooks implements AutoCloseable {

    private static final Duration BILLING_PAUSE = Duration.ofMinutes(5);
    private static final Duration API_KEY_PAUSE = Duration.ofMinutes(1);
    private static final Duration LONGEST_OF_ACCOUNT = Duration.ofMinutes(20);
    private static final int MOST_DOUBLINGS = 6;

    private final Store store;
    private final LimitRegistry registry;
    private final Wakeups wakeups;
    private final Outage outage = new Outage("store what a provider has said");
    private final RunEstimates estimates = new RunEstimates();
    private final Queue<Settling> waiting = new ConcurrentLinkedQueue<>();
    private final LazyThread thread = new LazyThread("queuety-headers", outage, this::enterWaiting);

    public ProviderBooks(Store store, LimitRegistry registry, Wakeups wakeups) {
        this.store = store;
        this.registry = registry;
        this.wakeups = wakeups;
    }

    /** Enters an answer's headers on another thread, so that a stream's first byte does not wait for the database. */
    void soon(Settling headers) {
        waiting.add(headers);
        thread.wake();
    }

    /** Enters a call's end. Its headers come first if they still wait, or the next call would go out without them. */
    void enter(Transaction tx, Settling call) {
        Stamp stamp = tx.lock(call.sent().keySet()).stamp();
        waiting.stream()
                .filter(headers -> headers.admission().equals(call.admission()))
                .findAny()
                .filter(waiting::remove)
                .ifPresent(headers -> enter(tx, headers, stamp));
        enter(tx, call, stamp);
    }

    private void enter(Transaction tx, Settling call, Stamp stamp) {
        StoredLimits limits = registry.at(tx, stamp);
        call.sent()
                .forEach((name, sent) -> limits.provider(name).ifPresent(provider -> {
                    String key = call.admission().key(name);
                    NameAndKey row = limits.rowOf(name, key);
                    Learned learned = after(
                            tx.limits().learned(row).of(provider),
                            provider,
                            call,
                            call.plan().counts().getOrDefault(name, List.of()),
                            sent,
                            stamp.now());
                    tx.limits().saveLearned(row, learned, stamp.now());
                    if (call.rebuff() != null && pauses(call.rebuff())) {
                        wakeups.here().beforePause();
                        tx.limits()
                                .pause(
                                        name,
                                        limits.perKey(name) ? key : null,
                                        Micros.of(pause(call.rebuff(), provider, learned.strikes(), stamp.now())));
                    }
                }));
    }

    /** Returns what an error means to the job whose call it answers. */
    Optional<Refusal> refusal(CallPlan plan, ProviderAnswer answer, String body) {
        String name = plan.counts().keySet().iterator().next();
        return registry.last().provider(name).flatMap(provider -> {
            Optional<Duration> untilReset =
                    HeaderReading.of(answer, plan.counts().getOrDefault(name, List.of())).values().stream()
                            .filter(reading ->
                                    reading.remaining() == 0 && provider.refill() == QuotaProvider.Refill.FIXED)
                            .flatMap(reading -> wait(reading.reset(), Micros.of(Instant.now())).stream())
                            .max(Comparator.naturalOrder());
            return Rebuff.of(answer, body, provider, untilReset.isPresent()).map(rebuff -> {
                Duration delay = rebuff.kind() == Rebuff.Kind.USED_UP
                        ? RetryAfter.backedOff(untilReset.orElseThrow(), 0)
                        : pause(rebuff, provider, Learned.NOTHING.strikes(), Micros.of(Instant.now()));
                return new Refusal(rebuff, plan.counts().keySet(), pauses(rebuff), Micros.of(delay), System.nanoTime());
            });
        });
    }

    /** Returns a refusal if a call got no room because one of these limits is paused for its account. */
    Optional<Refusal> refusalOfAccount(Set<String> names, Keys keys, PermitRefusedException e) {
        boolean ofAccount = names.stream()
                .anyMatch(name -> store.limits()
                        .learned(registry.last().rowOf(name, keys.in(name)))
                        .strikes()
                        .ofAccount());
        Rebuff rebuff = new Rebuff(Rebuff.Kind.BILLING, Optional.empty(), String.valueOf(e.getMessage()));
        return ofAccount
                ? Optional.of(new Refusal(rebuff, names, true, Micros.of(e.retryAfter()), System.nanoTime()))
                : Optional.empty();
    }

    /**
     * Learns from a run that has ended, and settles what it had set aside.
     *
     * @param called whether a metered call has taken that
     * @param firstTook what its first call took in each unit, and its money if that is known
     */
    void afterRun(Demand demand, RunReports reports, List<Claim> jobs, boolean called, Map<String, Long> firstTook) {
        StoredLimits limits = registry.last();
        Admission setAside = reports.admission().in(limits::countsCalls);
        try {
            if (!called && !setAside.ledgers().isEmpty()) {
                settleSetAside(setAside, reports, limits);
            }
            new CostLearner(store, limits, estimates, demand).learn(reports, jobs, called, firstTook);
        } catch (DataAccessException e) {
            onFailure(e);
        }
    }

    /** Has the next runs of some jobs admitted only once their budgets have so much left for all of them. */
    void needsMoney(List<Claim> jobs, long micros) {
        try {
            for (Claim job : jobs) {
                store.pending()
                        .setCosts(
                                job.claimId(),
                                job.cost()
                                        .with(Map.of(Prices.MICROS, each(micros, jobs)))
                                        .units());
            }
        } catch (DataAccessException e) {
            onFailure(e);
        }
    }

    static long each(long amount, List<Claim> jobs) {
        return (amount + jobs.size() - 1) / jobs.size();
    }

    void onFailure(DataAccessException e) {
        outage.failed(e);
    }

    @Override
    public void close() throws InterruptedException {
        thread.close();
    }

    private static Learned after(
            Learned before, QuotaProvider provider, Settling call, List<Count> counts, SentCall sent, long now) {
        long sentAt = call.admission().at();
        Rebuff rebuff = call.rebuff();
        Map<String, HeaderReading> readings =
                call.answer() == null ? Map.of() : HeaderReading.of(call.answer(), counts);
        boolean turnedAway = call.answer() != null && call.answer().status() == 429;
        Learned learned = before;
        for (Map.Entry<String, Meter.Mark> mark : sent.marks().entrySet()) {
            String unit = mark.getKey();
            long estimate = call.admission().cost().in(unit);
            Long took = call.took().get(unit);
            // The headers have seen a call that was served as it was estimated, and one that was turned away not at
            // all.
            if (took != null && turnedAway) {
                learned = learned.settled(provider, unit, estimate, took, sentAt, now);
            }
            HeaderReading reading = readings.get(unit);
            if (reading != null) {
                Meter.Mark then = turnedAway && took != null && !Learned.countsAtEnd(provider, unit)
                        ? mark.getValue().less(estimate - took)
                        : mark.getValue();
                Meter meter = learned.meter(provider, unit).after(reading(reading, call, unit, now), then, now);
                learned = learned.with(unit, turnedAway && reading.remaining() < estimate ? meter.refused(now) : meter);
            }
            if (took != null && !turnedAway) {
                learned = learned.settled(provider, unit, estimate, took, sentAt, now);
            }
        }
        if (rebuff != null && pauses(rebuff)) {
            return learned.refused(
                    switch (rebuff.kind()) {
                        case BILLING -> Quota.Source.BILLING;
                        case API_KEY -> Quota.Source.API_KEY;
                        default -> Quota.Source.SETTINGS;
                    },
                    sentAt,
                    now);
        }
        return call.served() && !call.took().isEmpty()
                ? learned.served(sentAt)
                : call.served() || !readings.isEmpty() ? learned.heard(sentAt) : learned;
    }

    private static Meter.Reading reading(HeaderReading said, Settling call, String unit, long now) {
        Measure measure = call.plan().measures().getOrDefault(unit, Measure.REQUESTS);
        return new Meter.Reading(
                said.limit(),
                said.remaining(),
                call.served() ? said.rounding(measure) : 0,
                wait(said.reset(), now).map(length -> now + Micros.of(length)).orElse(0L),
                call.plan().prompt().model().hashCode(),
                measure == Measure.REQUESTS || measure == Measure.ESTIMATE);
    }

    private static boolean pauses(Rebuff rebuff) {
        return rebuff.kind() != Rebuff.Kind.HOPELESS && rebuff.kind() != Rebuff.Kind.USED_UP;
    }

    private static Duration pause(Rebuff rebuff, QuotaProvider provider, Learned.Strikes strikes, long now) {
        int before = Math.min(MOST_DOUBLINGS, Math.max(0, strikes.count() - 1));
        if (rebuff.kind() == Rebuff.Kind.BUSY) {
            return rebuff.retryAfter()
                    .flatMap(header -> wait(header, now))
                    .map(asked -> RetryAfter.backedOff(asked, before))
                    .orElse(provider.pause().multipliedBy(1L << before));
        }
        Duration first = rebuff.kind() == Rebuff.Kind.BILLING ? BILLING_PAUSE : API_KEY_PAUSE;
        return Collections.min(List.of(first.multipliedBy(1L << before), LONGEST_OF_ACCOUNT));
    }

    private static Optional<Duration> wait(String header, long now) {
        return RetryAfter.parse(header, () -> Micros.instant(now))
                .filter(length -> !length.isNegative() && length.compareTo(Bounds.PROVIDERS_PAUSE) <= 0);
    }

    /** A run without an interceptor that has reported for itself counts as one call. Any other has made none. */
    private void settleSetAside(Admission setAside, RunReports reports, StoredLimits limits) {
        if (!reports.spent() && reports.answer().isEmpty()) {
            store.running().close(List.of(new Running.Closing(setAside, null)));
            return;
        }
        store.inTransaction(tx -> {
            List<String> names =
                    setAside.ledgers().stream().map(Ledger::name).distinct().toList();
            long now = tx.lock(names).stamp().now();
            for (String name : names) {
                NameAndKey row = limits.rowOf(name, setAside.key(name));
                QuotaProvider provider = limits.provider(name).orElseThrow();
                tx.limits()
                        .saveLearned(
                                row, afterReport(tx.limits().learned(row).of(provider), provider, reports, now), now);
            }
            return names;
        });
    }

    private static Learned afterReport(Learned before, QuotaProvider provider, RunReports reports, long now) {
        Map<String, HeaderReading> readings = reports.answer()
                .map(answer -> HeaderReading.of(answer, provider.counts()))
                .orElse(Map.of());
        Learned learned = before;
        for (String unit :
                provider.counts().stream().map(Count::unit).distinct().toList()) {
            Meter meter = learned.meter(provider, unit).plus(reports.cost().in(unit), now, now);
            HeaderReading said = readings.get(unit);
            learned = learned.with(
                    unit,
                    said == null
                            ? meter
                            : meter.after(
                                    new Meter.Reading(
                                            said.limit(),
                                            said.remaining(),
                                            0,
                                            wait(said.reset(), now)
                                                    .map(length -> now + Micros.of(length))
                                                    .orElse(0L),
                                            0,
                                            false),
                                    meter.mark(0, now),
                                    now));
        }
        return learned.served(now);
    }

    private Optional<Duration> enterWaiting() {
        for (Settling next = waiting.peek(); next != null; next = waiting.peek()) {
            Settling headers = next;
            store.inTransaction(tx -> {
                Stamp stamp = tx.lock(headers.sent().keySet()).stamp();
                if (waiting.remove(headers)) {
                    enter(tx, headers, stamp);
                }
                return headers;
            });
            headers.sent()
                    .keySet()
                    .forEach(name ->
                            wakeups.here().onRoomFreed(name, headers.admission().key(name)));
        }
        return Optional.empty();
    }
}
