package io.queuety.internal.limiter;

import io.queuety.Outcome;
import io.queuety.Permit;
import io.queuety.internal.completion.Completion;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Claims.NewPermit;
import io.queuety.internal.store.Ending;
import io.queuety.internal.store.Endings.Progress;
import io.queuety.internal.store.Outage;
import io.queuety.internal.store.RunRecord;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** This process's permits, from the request until they are closed. */
public final class Permits {

    private static final Logger log = LoggerFactory.getLogger(Permits.class);

    private static final Duration LONGEST_OPEN = Duration.ofMinutes(5);

    private final PermitClaimer claimer;
    private final LimitRegistry registry;
    private final Completion completion;
    /** One for each group of connected limits, so that a lock which is slow to come holds up no other. */
    private final Map<String, CallBatcher<NewPermit, PermitAnswer>> requests = new ConcurrentHashMap<>();

    private final CallBatcher<Ending, Optional<DataAccessException>> closings = new CallBatcher<>(this::end);
    private final Set<OpenPermit> open = ConcurrentHashMap.newKeySet();
    private final Outage outage = new Outage("record permits");

    public Permits(PermitClaimer claimer, LimitRegistry registry, Completion completion) {
        this.claimer = claimer;
        this.registry = registry;
        this.completion = completion;
    }

    Permit tryAcquire(String name, String key, long cost) {
        StoredLimits limits = registry.last();
        PermitAnswer answer = requests.computeIfAbsent(
                        limits.row(name).isPresent() ? limits.group(name) : "",
                        group -> new CallBatcher<>(claimer::claim))
                .call(new NewPermit(name, key, cost));
        if (answer instanceof PermitAnswer.Granted granted) {
            OpenPermit permit = new OpenPermit(granted.claim());
            open.add(permit);
            return permit;
        }
        if (answer instanceof PermitAnswer.TooLarge tooLarge) {
            throw new IllegalArgumentException(tooLarge.reason());
        }
        return answer instanceof PermitAnswer.Refused refused
                ? new Unclaimed(false, refused.retryAfter())
                : new Unclaimed(true, Duration.ZERO);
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

    private List<Optional<DataAccessException>> end(List<Ending> endings) {
        Map<Ending, DataAccessException> refused = completion.end(endings);
        return endings.stream()
                .map(ending -> Optional.ofNullable(refused.get(ending)))
                .toList();
    }

    /** A refusal, or a grant under no limit. */
    private record Unclaimed(boolean granted, Duration retryAfter) implements Permit {

        @Override
        public void reportCost(long cost) {
            Bounds.cost(cost);
        }

        @Override
        public void close() {}
    }

    /** Its call has been made, so a failure to store something must not fail the caller. It counts as running meanwhile. */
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
            try {
                if (ending == null) {
                    completion.report(List.of(new Progress(claim, underWay(), cost)));
                }
            } catch (DataAccessException e) {
                outage.failed(e);
            }
        }

        @Override
        public void close() {
            if (!open.contains(this)) {
                return;
            }
            Ending end = Objects.requireNonNullElseGet(
                    ending,
                    () -> Ending.completed(
                            claim, new RunRecord(Outcome.COMPLETED, grantedAt, underWay(), System.nanoTime(), cost)));
            ending = end;
            try {
                closings.call(end).ifPresentOrElse(outage::failed, () -> {
                    open.remove(this);
                    outage.succeeded();
                });
            } catch (DataAccessException e) {
                outage.failed(e);
            }
        }

        private long underWay() {
            return Math.min(
                    System.nanoTime(),
                    grantedAt + registry.last().limitsOf(claim.handler()).startGraceNanos());
        }
    }
}
