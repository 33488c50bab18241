package io.queuety.actuate;

import io.queuety.JobQuery;
import io.queuety.Limit;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyRateLimiter;
import io.queuety.internal.limit.Bounds;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The changes that the endpoint makes. Each returns what it did, without a key, since that is logged. */
final class Actions {

    private static final List<String> TARGET = List.of("name", "key");

    private final QueuetyJobRepository jobs;
    private final QueuetyRateLimiter limiter;
    private final Snapshots snapshots;
    private final Grants grants;

    Actions(QueuetyJobRepository jobs, QueuetyRateLimiter limiter, Snapshots snapshots, Grants grants) {
        this.jobs = jobs;
        this.limiter = limiter;
        this.snapshots = snapshots;
        this.grants = grants;
    }

    Map<String, Object> retry(Request request) {
        return done("jobs", jobs.retry(selection(request)));
    }

    Map<String, Object> cancel(Request request) {
        return done("jobs", jobs.cancel(selection(request)));
    }

    Map<String, Object> abort(Request request) {
        return done("jobs", jobs.abort(selection(request)));
    }

    Map<String, Object> pause(Request request) {
        return change(request.allowing(TARGET), limiter::pause, limiter::pause);
    }

    Map<String, Object> resume(Request request) {
        return change(request.allowing(TARGET), limiter::resume, limiter::resume);
    }

    Map<String, Object> register(Request request) {
        request.allowing(List.of("name", "key", "max", "window"));
        long max = request.number("max", 1, Long.MAX_VALUE).orElseThrow(() -> Request.missing("max"));
        Optional<Duration> given = request.duration("window");
        if (resets(name(request))) {
            if (given.isPresent()) {
                throw new IllegalArgumentException("The limit " + Bounds.quote(name(request))
                        + " resets at fixed times, so it takes no window. Leave 'window' out.");
            }
            return change(
                    request,
                    name -> limiter.registerMax(name, max),
                    (name, key) -> limiter.registerMax(name, key, max));
        }
        Duration window = given.orElseThrow(() -> Request.missing("window"));
        return change(
                request,
                name -> limiter.register(name, max, window),
                (name, key) -> limiter.register(name, key, max, window));
    }

    Map<String, Object> unregister(Request request) {
        return change(request.allowing(TARGET), limiter::unregister, limiter::unregister);
    }

    private boolean resets(String name) {
        return snapshots
                .knowing(name)
                .limit(name)
                .status()
                .limit()
                .flatMap(Limit::resets)
                .isPresent();
    }

    private static String name(Request request) {
        return request.text("name").orElseThrow(() -> Request.missing("name"));
    }

    private JobQuery selection(Request request) {
        JobQuery query = JobFilter.read(request, grants, "all");
        Optional<String> all = request.parsed(
                "all", "true, or leave it out", text -> Optional.of(text).filter("true"::equals));
        if (query.equals(JobQuery.all()) && all.isEmpty()) {
            throw new IllegalArgumentException(
                    "The request has no filter. Add one, or \"all\": true to act on every job.");
        }
        return query;
    }

    private Map<String, Object> change(Request request, Consumer<String> whole, BiConsumer<String, String> oneKey) {
        String name = name(request);
        // The limiter takes any name, so a typo would report success and limit nothing.
        snapshots.knowing(name);
        request.text("key").ifPresentOrElse(key -> oneKey.accept(name, key), () -> whole.accept(name));
        return done("name", name);
    }

    private Map<String, Object> done(String what, Object value) {
        snapshots.expire();
        return Map.of(what, value);
    }
}
