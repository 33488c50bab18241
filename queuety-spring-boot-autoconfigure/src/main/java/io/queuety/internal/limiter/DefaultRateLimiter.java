package io.queuety.internal.limiter;

import io.queuety.Limit;
import io.queuety.LimitStatus;
import io.queuety.Permit;
import io.queuety.QueuetyRateLimiter;
import io.queuety.internal.claim.Wakeups;
import io.queuety.internal.handler.Handlers;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Store;
import io.queuety.internal.usage.LimitInspector;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Checks what callers give the rate limiter, and passes it on. */
public final class DefaultRateLimiter implements QueuetyRateLimiter {

    private static final Logger log = LoggerFactory.getLogger(DefaultRateLimiter.class);

    private final Store store;
    private final Handlers handlers;
    private final LimitRegistry registry;
    private final LimitInspector inspector;
    private final Permits permits;
    private final Wakeups wakeups;

    public DefaultRateLimiter(
            Store store,
            Handlers handlers,
            LimitRegistry registry,
            LimitInspector inspector,
            Permits permits,
            Wakeups wakeups) {
        this.store = store;
        this.handlers = handlers;
        this.registry = registry;
        this.inspector = inspector;
        this.permits = permits;
        this.wakeups = wakeups;
    }

    @Override
    public void register(String name, long max, Duration window) {
        Limit numbers = numbers(name, max, window);
        change(() -> store.limits().register(name, null, numbers));
        log.info("The limit '{}' is registered as {}", name, numbers);
    }

    @Override
    public void register(String name, String key, long max, Duration window) {
        Limit numbers = numbers(name, max, window);
        change(() -> store.limits().register(name, key(key), numbers));
    }

    @Override
    public void unregister(String name) {
        change(() -> store.limits().register(name(name), null, null));
        log.info("The limit '{}' is as declared again", name);
    }

    @Override
    public void unregister(String name, String key) {
        change(() -> store.limits().register(name(name), key(key), null));
    }

    @Override
    public boolean isLimited(String name) {
        return !timeUntilAvailable(name).isZero();
    }

    @Override
    public boolean isLimited(String name, String key) {
        return !timeUntilAvailable(name, key).isZero();
    }

    @Override
    public Duration timeUntilAvailable(String name) {
        return status(name).timeUntilAvailable();
    }

    @Override
    public Duration timeUntilAvailable(String name, String key) {
        return status(name, key).timeUntilAvailable();
    }

    @Override
    public LimitStatus status(String name) {
        return statusOf(name(name), "");
    }

    @Override
    public LimitStatus status(String name, String key) {
        return statusOf(name(name), key(key));
    }

    @Override
    public void pause(String name) {
        warnIfUnknown(name(name));
        change(() -> store.limits().pause(name, null, Micros.NEVER));
        log.info("'{}' is paused", name);
    }

    @Override
    public void pause(String name, String key) {
        change(() -> store.limits().pause(name(name), key(key), Micros.NEVER));
    }

    @Override
    public void resume(String name) {
        change(() -> store.limits().resume(name(name), null));
        log.info("'{}' is resumed", name);
    }

    @Override
    public void resume(String name, String key) {
        change(() -> store.limits().resume(name(name), key(key)));
    }

    @Override
    public Permit tryAcquire(String name) {
        return tryAcquire(name, 1);
    }

    @Override
    public Permit tryAcquire(String name, String key) {
        return tryAcquire(name, key, 1);
    }

    @Override
    public Permit tryAcquire(String name, long cost) {
        return permits.tryAcquire(name(name), "", Bounds.cost(cost));
    }

    @Override
    public Permit tryAcquire(String name, String key, long cost) {
        return permits.tryAcquire(name(name), key(key), Bounds.cost(cost));
    }

    private LimitStatus statusOf(String name, String key) {
        return inspector.statuses(inspector.view(), List.of(name), key).get(0);
    }

    private Limit numbers(String name, long max, Duration window) {
        warnIfUnknown(name(name));
        long reserve = registry.last()
                .declaration(name)
                .map(Declaration::rate)
                .map(Limit::reserve)
                .orElse(0L);
        try {
            // The reserve stays, and must still be below the max.
            return Limit.of(max, window).reserve(reserve).reserve(0);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("The limit '" + name + "' cannot be registered. " + e.getMessage(), e);
        }
    }

    /** Its handler may be deployed later, so this is no error; but a typo must not pass in silence. */
    private void warnIfUnknown(String name) {
        if (registry.at(store, store.limits().stamp()).declaration(name).isEmpty()
                && !handlers.byName().containsKey(name)) {
            log.warn(
                    "No process has declared a handler or limit named '{}' yet. Until one does, only tryAcquire is affected.",
                    name);
        }
    }

    private void change(Runnable change) {
        change.run();
        wakeups.everywhere();
    }

    private static String name(String name) {
        return Bounds.name("limit's name", name);
    }

    private static String key(String key) {
        return Bounds.text("key", key);
    }
}
