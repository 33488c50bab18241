package io.queuety.internal.worker;

import io.queuety.RetryAfterException;
import io.queuety.internal.admission.Engine;
import io.queuety.internal.admission.Wakeups;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Ending;
import io.queuety.internal.store.Outage;
import java.time.Duration;
import java.time.Instant;
import java.time.ZonedDateTime;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** Stores the pause that a {@link RetryAfterException} asks for. */
final class Deferrals {

    private static final Logger log = LoggerFactory.getLogger(Deferrals.class);

    private static final Duration DEFAULT_PAUSE = Duration.ofSeconds(30);
    private static final Duration LONGEST_PAUSE = Duration.ofDays(2);

    private final Engine engine;
    private final Wakeups wakeups;
    private final Runnable beforePause;
    private final Outage outage = new Outage("store a provider's pause");

    /** Takes what keeps this process's prefetched jobs from starting. */
    Deferrals(Engine engine, Wakeups wakeups, Runnable beforePause) {
        this.engine = engine;
        this.wakeups = wakeups;
        this.beforePause = beforePause;
    }

    /** Pauses, before the job gives its place back. Returns the job's own delay; none where the pause holds it. */
    long defer(Claim claim, RetryAfterException request) {
        beforePause.run();
        while (!engine.lease().lost(claim)) {
            try {
                long delay = pause(claim, request);
                outage.succeeded();
                return delay;
            } catch (DataAccessException e) {
                LockSupport.parkNanos(outage.failed(e).toNanos());
            }
        }
        return Ending.KEEP_DUE;
    }

    private long pause(Claim claim, RetryAfterException request) {
        long length = Micros.of(length(claim, request));
        List<String> own = engine.catalogs().last().traits(claim.handler()).names();
        List<String> names = switch (request.scope()) {
            case DEFAULT -> own;
            case JOB -> List.of();
            case HANDLER -> List.of(claim.handler());
            case LIMIT -> named(claim, request.limit().orElseThrow());
        };
        String key = request.scope() == RetryAfterException.Scope.DEFAULT
                        && !claim.key().isEmpty()
                ? claim.key()
                : null;
        // The shared limits first, since they cover the most.
        for (int i = names.size() - 1; i >= 0; i--) {
            engine.store().limits().pause(names.get(i), key, length);
        }
        wakeups.everywhere();
        return Collections.disjoint(names, own) ? length : Ending.KEEP_DUE;
    }

    private List<String> named(Claim claim, String limit) {
        if (engine.catalogs().last().row(limit).isPresent()) {
            return List.of(limit);
        }
        log.warn(
                "Job {} asks to pause the limit {}, which is not defined. Its handler '{}' is paused instead.",
                claim.id(),
                Bounds.quote(limit),
                claim.handler());
        return List.of(claim.handler());
    }

    private Duration length(Claim claim, RetryAfterException request) {
        Optional<Duration> asked = request.delay()
                .or(() -> request.header()
                        .flatMap(header -> parse(
                                header,
                                () -> Micros.instant(
                                        engine.store().limits().stamp().now()))))
                .filter(length -> !length.isNegative() && length.compareTo(LONGEST_PAUSE) <= 0);
        if (asked.isEmpty()) {
            log.warn(
                    "Job {} of '{}' has the Retry-After {}, which is not seconds or an HTTP date within 48 hours. It pauses for {} s instead.",
                    claim.id(),
                    claim.handler(),
                    Bounds.quote(request.delay()
                            .map(Duration::toString)
                            .or(request::header)
                            .orElse("")),
                    DEFAULT_PAUSE.toSeconds());
        }
        return asked.orElse(DEFAULT_PAUSE);
    }

    /** A date is measured against the database's clock, and one that has passed means no wait. */
    static Optional<Duration> parse(String header, Supplier<Instant> now) {
        String text = header.strip();
        try {
            if (!text.isEmpty() && Character.isDigit(text.charAt(text.length() - 1))) {
                return Optional.of(Duration.parse("PT" + text + "S"));
            }
            Instant date = ZonedDateTime.parse(text, DateTimeFormatter.RFC_1123_DATE_TIME)
                    .toInstant();
            return Optional.of(Collections.max(List.of(Duration.ZERO, Duration.between(now.get(), date))));
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
