package io.queuety.internal.lease;

import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Store;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The claims that this process knows it holds. A claim whose commit was never answered is held too, as is one whose
 * end a failover has lost, and they are found here.
 */
public final class HeldClaims {

    private final Store store;
    private final Lease lease;
    private final Map<Long, Integer> tokens = new ConcurrentHashMap<>();
    private final ReentrantReadWriteLock claiming = new ReentrantReadWriteLock();
    private volatile long doubtUntil = System.nanoTime();
    private volatile boolean unchecked;
    private volatile int checkedBreaks;

    public HeldClaims(Store store, Lease lease) {
        this.store = store;
        this.lease = lease;
    }

    /** Runs a claim, and notes what it got. */
    public <T> T claiming(Supplier<T> claim, Function<T, List<Claim>> claimed) {
        claiming.readLock().lock();
        boolean answered = false;
        try {
            T result = claim.get();
            claimed.apply(result).forEach(this::hold);
            answered = true;
            return result;
        } finally {
            if (!answered) {
                // For a good while: the commit may still be on its way, or the database down.
                doubtUntil = System.nanoTime()
                        + lease.length().multipliedBy(2).plusMinutes(1).toNanos();
                unchecked = true;
            }
            claiming.readLock().unlock();
        }
    }

    private void hold(Claim claim) {
        tokens.put(claim.id(), claim.token());
        claim.places().forEach(place -> hold(place.permit()));
    }

    /** Notes that a claim's end has been stored. */
    public void ended(Claim claim) {
        tokens.remove(claim.id(), claim.token());
    }

    /** Returns whether a claim's end has yet to be stored. */
    public boolean holds(Claim claim) {
        return Objects.equals(tokens.get(claim.id()), claim.token());
    }

    /** Returns whether no claim is held or being made. */
    public boolean none() {
        return claiming.getReadLockCount() == 0 && tokens.isEmpty();
    }

    /** Returns the claims that the database has and this process does not know. They must be handed back. */
    public List<Claim> strays() {
        OptionalLong id = lease.valid();
        int breaks = lease.breaks();
        if (id.isEmpty() || (!unchecked && breaks == checkedBreaks && System.nanoTime() - doubtUntil >= 0)) {
            return List.of();
        }
        claiming.writeLock().lock();
        try {
            List<Claim> strays = store.endings().claimsOf(id.getAsLong()).stream()
                    .filter(claim -> !holds(claim))
                    .toList();
            unchecked = !strays.isEmpty();
            checkedBreaks = breaks;
            return strays;
        } finally {
            claiming.writeLock().unlock();
        }
    }
}
