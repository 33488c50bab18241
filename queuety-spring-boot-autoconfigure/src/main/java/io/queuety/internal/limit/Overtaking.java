package io.queuety.internal.limit;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Says who may pass a job or permit that waits for much of a quota. If nobody could, one key's large work would hold
 * every other key for a refill at each of its turns. If anybody always could, it might never fit. So much smaller work of
 * other keys passes, until the large one has been first in line for one window.
 */
public final class Overtaking {

    /** Work may pass what needs at least so many times as much. */
    public static final int FACTOR = 10;

    /** Work is large if no more than so many times as much fills a quota. */
    private static final int LARGE_ONES_A_WINDOW = 100;

    private static final int MOST_REMEMBERED = 1_000;

    /**
     * Work that has no room.
     *
     * @param id the same in each selection that it waits through
     * @param key the {@link Keys#text() text} of its keys
     * @param lacking the quotas that refuse it
     */
    public record Waiter(long id, long dueAt, String key, Cost cost, List<Quota> lacking) {}

    /** When each waiter was first passed at the head of a line, in the order of their last use. */
    private final Map<Long, Long> passedSince = new LinkedHashMap<>(16, 0.75f, true);

    private long beganAt = Micros.NEVER;

    public static boolean isLarge(Cost cost, Quota quota) {
        return quota.weighted() && quota.amount(cost) >= Math.max(FACTOR, quota.allowed(true) / LARGE_ONES_A_WINDOW);
    }

    /** Returns whether the first in a line is large, and may still be passed. */
    public boolean isOpenPast(Waiter first, long now) {
        return first.lacking().stream()
                .anyMatch(quota -> isLarge(first.cost(), quota) && isPatient(first, true, quota.window(), now));
    }

    /** Takes those who wait in one quota, in order. Returns the ones that work of this key and cost may not pass. */
    public Stream<Waiter> inTheWay(List<Waiter> line, String key, Cost cost, long now) {
        return line.stream()
                .filter(waiter -> !mayPass(waiter, waiter.id() == line.get(0).id(), key, cost, now));
    }

    private boolean mayPass(Waiter waiter, boolean first, String key, Cost cost, long now) {
        return !waiter.key().equals(key)
                && waiter.lacking().stream()
                        .filter(quota -> quota.weighted() && quota.amount(cost) <= quota.amount(waiter.cost()) / FACTOR)
                        .anyMatch(quota -> isPatient(waiter, first, quota.window(), now));
    }

    private synchronized boolean isPatient(Waiter waiter, boolean first, long window, long now) {
        beganAt = Math.min(beganAt, now);
        // An earlier process may have passed it, and frequent restarts must not keep it waiting for ever.
        long unknown = now - beganAt < window ? waiter.dueAt() : now;
        if (first && passedSince.putIfAbsent(waiter.id(), unknown) == null && passedSince.size() > MOST_REMEMBERED) {
            passedSince.remove(passedSince.keySet().iterator().next());
        }
        return now - passedSince.getOrDefault(waiter.id(), unknown) < window;
    }
}
