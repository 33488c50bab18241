package io.queuety.internal.limit;

import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** The engine's unit of time: microseconds, and for an instant, microseconds since 1970 on the database's clock. */
public final class Micros {

    public static final long MILLISECOND = 1_000;
    public static final long SECOND = 1_000_000;
    public static final long NEVER = Long.MAX_VALUE;

    private Micros() {}

    public static long of(Duration duration) {
        return TimeUnit.MICROSECONDS.convert(duration);
    }

    public static long of(Instant instant) {
        return of(Duration.between(Instant.EPOCH, instant));
    }

    public static Duration duration(long micros) {
        return Duration.of(micros, ChronoUnit.MICROS);
    }

    public static Instant instant(long micros) {
        return Instant.EPOCH.plus(micros, ChronoUnit.MICROS);
    }

    /** Returns the instant, or nothing for {@link #NEVER}. */
    public static Optional<Instant> known(long micros) {
        return micros == NEVER ? Optional.empty() : Optional.of(instant(micros));
    }
}
