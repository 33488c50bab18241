package io.queuety;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.Collections;
import java.util.List;
import org.springframework.scheduling.support.CronExpression;

/** The instants at which a quota resets. An hour that the clocks skip or repeat neither drops nor doubles one. */
final class ResetSchedule {

    private static final Duration LONGEST_PERIOD = Duration.ofDays(367);
    private static final Duration LONGEST_SHIFT = Duration.ofHours(3);
    private static final int PERIODS_CHECKED = 5;

    private final CronExpression cron;
    private final ZoneId zone;

    /** Such a schedule goes by the time that has passed, so it also resets in an hour that is repeated. */
    private final boolean everyHour;

    private ResetSchedule(CronExpression cron, ZoneId zone, boolean everyHour) {
        this.cron = cron;
        this.zone = zone;
        this.everyHour = everyHour;
    }

    static ResetSchedule of(String text, ZoneId zone) {
        if (!CronExpression.isValidExpression(text)) {
            throw new IllegalArgumentException("A limit's resets is '" + text + "', which is not a cron expression."
                    + " Write six fields (second, minute, hour, day, month, weekday), such as '0 0 0 * * *'.");
        }
        CronExpression cron = CronExpression.parse(text);
        LocalDateTime reset = LocalDateTime.now(zone);
        for (int i = 0; i < PERIODS_CHECKED; i++) {
            LocalDateTime next = cron.next(reset);
            if (next == null || next.isAfter(reset.plusYears(1))) {
                throw new IllegalArgumentException("A limit's resets is '" + text
                        + "', which does not come in every year. Write a day that does.");
            }
            reset = next;
        }
        return new ResetSchedule(cron, zone, text.matches("(?i)\\s*(@hourly|\\S+\\s+\\S+\\s+\\*(/1)?\\s.*)"));
    }

    /** Returns the first reset after an instant. */
    Instant after(Instant instant) {
        if (everyHour) {
            return requireNonNull(cron.next(instant.atZone(zone))).toInstant();
        }
        // As if the clocks had not just gone forward, so that a reset in the skipped hour still comes, an hour late.
        LocalDateTime local = Collections.min(List.of(
                LocalDateTime.ofInstant(instant, zone),
                LocalDateTime.ofInstant(instant, zone.getRules().getOffset(instant.minus(LONGEST_SHIFT)))));
        do {
            local = requireNonNull(cron.next(local));
        } while (!local.atZone(zone).toInstant().isAfter(instant));
        return local.atZone(zone).toInstant();
    }

    /** Returns the last reset up to an instant. A cron expression only looks ahead, so this halves the past year. */
    Instant upTo(Instant instant) {
        long before = instant.minus(LONGEST_PERIOD).getEpochSecond();
        long notBefore = instant.getEpochSecond();
        while (notBefore - before > 1) {
            long middle = before + (notBefore - before) / 2;
            if (after(Instant.ofEpochSecond(middle)).isAfter(instant)) {
                notBefore = middle;
            } else {
                before = middle;
            }
        }
        return after(Instant.ofEpochSecond(before));
    }

    String cron() {
        return cron.toString();
    }

    ZoneId zone() {
        return zone;
    }
}
