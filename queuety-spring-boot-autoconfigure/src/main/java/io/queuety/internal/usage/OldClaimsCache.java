package io.queuety.internal.usage;

import static java.util.Objects.requireNonNull;

import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.RunningClaims;
import io.queuety.internal.registry.EffectiveLimits;
import io.queuety.internal.store.Counts.RunningSearch;
import io.queuety.internal.store.Stamp;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Remembers each handler's old running claims, so that a count reads those by id and searches only the new ones. While
 * anyone holds a snapshot, the index of running jobs keeps an entry for every job that has run since.
 */
final class OldClaimsCache {

    /** A claim under no limit takes no lock, so it may commit well after the instant that it bears. */
    private static final long LATEST_UNLOCKED_COMMIT = 10 * Micros.SECOND;

    /** Every claim up to an instant that may still be running, and the stamp of the last search through all. */
    private record OldClaims(long until, List<Long> jobs, Stamp since) {}

    private final Map<String, OldClaims> byHandler = new ConcurrentHashMap<>();

    RunningSearch search(Set<String> handlers, Set<String> keys, Stamp stamp, long listedUntil) {
        long claimedAfter = listedUntil;
        List<Long> jobs = new ArrayList<>();
        for (String handler : handlers) {
            OldClaims old = recall(handler, stamp);
            claimedAfter = Math.min(claimedAfter, old.until());
            jobs.addAll(old.jobs());
        }
        return new RunningSearch(handlers, claimedAfter, jobs, listedUntil, keys);
    }

    /** Call it only under the limits' locks: then no claim with an earlier instant is still on its way. */
    void remember(RunningSearch search, List<RunningClaims> running, EffectiveLimits limits) {
        Map<String, List<Long>> listed = new HashMap<>();
        for (RunningClaims claims : running) {
            if (claims.id() != null) {
                listed.computeIfAbsent(claims.handler(), handler -> new ArrayList<>())
                        .add(claims.id().job());
            }
        }
        // Another thread's tally may be ahead of this transaction's clock, which dates the claims that it is about to
        // make.
        long until = Math.min(search.listedUntil(), limits.stamp().now() - 2 * Stamp.UNSEEN_STEP);
        for (String handler : search.handlers()) {
            long margin = limits.stored().limitsOf(handler).limited() ? 0 : LATEST_UNLOCKED_COMMIT;
            byHandler.put(
                    handler,
                    new OldClaims(
                            until - margin,
                            listed.getOrDefault(handler, List.of()),
                            recall(handler, limits.stamp()).since()));
        }
    }

    void forget() {
        byHandler.clear();
    }

    private OldClaims recall(String handler, Stamp stamp) {
        OldClaims old = byHandler.get(handler);
        // At another revision, the handler's claims may have been made without a lock.
        boolean current = old != null
                && old.since().revision() == stamp.revision()
                && old.since().clockSteps() == stamp.clockSteps()
                && stamp.now() - old.since().now() <= UsageReader.MEMORY_LIFE;
        return current ? requireNonNull(old) : new OldClaims(-1, List.of(), stamp);
    }
}
