package io.queuety;

import java.time.Duration;
import java.time.Instant;
import java.util.List;

/**
 * Reads and changes the limits of the whole cluster, from any process. A name is a handler's or a named limit's.
 *
 * <p>Every call uses a connection of its own and commits apart from the caller's transaction. A change is stored, so
 * it outlives restarts, and binds every worker's next claim.
 */
public interface QueuetyRateLimiter {

    /**
     * Sets a limit's max and window until {@link #unregister(String)}. Its other settings and its history stay.
     *
     * @throws IllegalArgumentException if the limit resets, and so has no window; use {@link #registerMax(String, long)}
     */
    void register(String name, long max, Duration window);

    /** Gives one key a max and window of its own. Under a limit that is not per key, both hold. */
    void register(String name, String key, long max, Duration window);

    /**
     * Sets a limit's max until {@link #unregister(String)}, and keeps its present window or its resets.
     *
     * @throws IllegalArgumentException if the name has no rate limit
     */
    void registerMax(String name, long max);

    /** Gives one key a max of its own, as {@link #registerMax(String, long)} does for the whole limit. */
    void registerMax(String name, String key, long max);

    /**
     * Sets the max of one of a limit's units until {@link #unregister(String)}. A provider's own number still holds where it is lower.
     *
     * @throws IllegalArgumentException if the limit has no such unit, or the max is below 1
     */
    void registerUnit(String name, String unit, long max);

    /** Gives one key a max of its own in one unit. Under a limit that is not per key, both hold. */
    void registerUnit(String name, String key, String unit, long max);

    /** Returns a limit to what is declared. */
    void unregister(String name);

    /** Returns one key to its limit's numbers. */
    void unregister(String name, String key);

    /**
     * Returns whether a job of normal priority and cost 1, without a key, would have to wait now. For a handler, that
     * covers all its limits, and those that its waiting jobs carry. It is false for a name without a limit. A pool is
     * limited while all of its members are, and a budget also while it holds back work that costs more than is left.
     */
    boolean isLimited(String name);

    /** Returns {@link #isLimited(String)} for a job with this key. */
    boolean isLimited(String name, String key);

    /**
     * Returns zero if {@link #isLimited(String)} is false, else the time until the next place frees, supposing that
     * running jobs end now. Where no time can be known, as in a pause that lasts until {@code resume}, it is one second.
     */
    Duration timeUntilAvailable(String name);

    /** Returns {@link #timeUntilAvailable(String)} for a job with this key. */
    Duration timeUntilAvailable(String name, String key);

    /** Returns a limit's settings and use. For a per-key limit, the use is that of the jobs without a key. */
    LimitStatus status(String name);

    /** Returns a limit's settings and use for one key. */
    LimitStatus status(String name, String key);

    /**
     * Returns what each key has used under a name, by the runs and calls that have ended from {@code from} up to but not including
     * {@code to}. The keys with the most runs come first, also under a limit that is not per key. Deleting jobs changes nothing here.
     *
     * <p>It reads the log, which reaches back for the retention or the limit's window. With {@code keep-usage}, older spans are
     * exact too, if they begin and end on a quarter of an hour.
     *
     * @param page its number, from 0
     * @param size from 1 to 1,000
     * @throws IllegalArgumentException if no handler or limit has the name, or the span is no longer covered
     */
    List<KeyUsage> usage(String name, Instant from, Instant to, int page, int size);

    /** Stops jobs and permits under this name from starting, until {@link #resume(String)}. Running jobs go on. */
    void pause(String name);

    /** Stops jobs and permits under this name that have this key, until {@link #resume(String, String)}. */
    void pause(String name, String key);

    /** Pauses a name for this long, and at most 48 hours, as a provider's 429 does. It shortens no pause. */
    void pauseFor(String name, Duration length);

    /** Pauses one key of a name, as {@link #pauseFor(String, Duration)} does. */
    void pauseFor(String name, String key, Duration length);

    /** Ends this name's pause, a provider's or a breaker's too, and forgets what its provider has reported. Single keys stay as they are. */
    void resume(String name);

    /** Does for one key what {@link #resume(String)} does. */
    void resume(String name, String key);

    /**
     * Takes one place from all of this name's limits or from none, without waiting for room. It may use a limit's
     * reserve. A name without a limit always grants.
     */
    Permit tryAcquire(String name);

    /** Takes one place for a key, as {@link #tryAcquire(String)} does. */
    Permit tryAcquire(String name, String key);

    /** Takes a cost, as {@link #tryAcquire(String, String, long)} does, without a key. */
    Permit tryAcquire(String name, long cost);

    /**
     * Takes a cost for a key, as {@link #tryAcquire(String)} does.
     *
     * @throws IllegalArgumentException if the cost is negative, or above a weighted limit's declared max
     */
    Permit tryAcquire(String name, String key, long cost);

    /**
     * Waits for a place in all of a request's limits, and returns a granted permit. Callers in one process are served in
     * order of arrival, and ahead of waiting jobs. Only one of another key that costs at most a tenth as much may pass, for one
     * window. A caller holds no connection while it waits.
     *
     * @throws PermitRefusedException if there is no room within the request's {@code maxWait}, at once where that is
     *     known; or if the thread is interrupted, whose flag then stays set
     * @throws IllegalArgumentException if no handler or limit has one of the names, or if a cost is negative, above a
     *     limit's declared max, or lacks a limit's unit
     */
    Permit acquire(PermitRequest request);
}
