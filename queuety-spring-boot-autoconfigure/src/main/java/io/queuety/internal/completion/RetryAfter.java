package io.queuety.internal.completion;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.DateTimeParseException;
import java.time.temporal.ChronoField;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Reads a provider's wait, and keeps it from being so short that the provider is flooded. */
final class RetryAfter {

    private static final Duration NO_WAIT = Duration.ofMillis(10);
    private static final Duration SECOND = Duration.ofSeconds(1);
    private static final Duration MINUTE = Duration.ofMinutes(1);

    private static final DateTimeFormatter ASCTIME =
            DateTimeFormatter.ofPattern("EEE MMM ppd HH:mm:ss uuuu", Locale.US).withZone(ZoneOffset.UTC);

    private RetryAfter() {}

    /** Reads seconds, or a date in any of RFC 9110's three forms. A date that has passed means no wait. */
    static Optional<Duration> parse(String header, Supplier<Instant> clock) {
        String text = header.strip();
        if (text.matches("[-+]?[\\d.,]+")) {
            return parsed(() -> Duration.parse("PT" + text + "S"));
        }
        Instant now = clock.get();
        return Stream.of(DateTimeFormatter.RFC_1123_DATE_TIME, rfc850(now), ASCTIME)
                .flatMap(form -> parsed(() -> form.parse(text, Instant::from)).stream())
                .findFirst()
                .map(date -> date.isAfter(now) ? Duration.between(now, date) : Duration.ZERO);
    }

    /**
     * Returns the wait for a job that has been deferred so often before. No wait becomes a second, which doubles each
     * time up to a minute. A wait under a second doubles up to a second.
     */
    static Duration backedOff(Duration asked, int deferrals) {
        long factor = 1L << Math.min(deferrals, 16);
        if (asked.compareTo(NO_WAIT) < 0) {
            return Collections.min(List.of(SECOND.multipliedBy(factor), MINUTE));
        }
        return asked.compareTo(SECOND) < 0 ? Collections.min(List.of(asked.multipliedBy(factor), SECOND)) : asked;
    }

    /** Its year has two digits, and is at most 50 years ahead. */
    private static DateTimeFormatter rfc850(Instant now) {
        return new DateTimeFormatterBuilder()
                .appendPattern("EEEE, dd-MMM-")
                .appendValueReduced(
                        ChronoField.YEAR, 2, 2, now.atZone(ZoneOffset.UTC).getYear() - 49)
                .appendPattern(" HH:mm:ss 'GMT'")
                .toFormatter(Locale.US)
                .withZone(ZoneOffset.UTC);
    }

    private static <T> Optional<T> parsed(Supplier<T> parse) {
        try {
            return Optional.of(parse.get());
        } catch (DateTimeParseException e) {
            return Optional.empty();
        }
    }
}
