package io.queuety.internal.maintenance;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.springframework.scheduling.support.CronExpression;

class CronSchedulerTests {

    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @Test
    void ticksOfTheLastMinuteEachGetAJobAndOlderOnesShareOne() {
        CronScheduler.Due due =
                due("0/20 * * * * *", "2026-01-01T00:00:00Z", "2026-01-09T00:00:05Z", CronScheduler.PATIENCE);

        assertThat(due.ticks())
                .map(Instant::toString)
                .containsExactly(
                        "2026-01-01T00:00:20Z", "2026-01-08T23:59:20Z", "2026-01-08T23:59:40Z", "2026-01-09T00:00:00Z");
        assertThat(due.upTo()).isEqualTo("2026-01-09T00:00:00Z");
        assertThat(due.next()).isEqualTo("2026-01-09T00:00:20Z");
    }

    @Test
    void aTimeThatTheClocksSkipHasNoTickThatDay() {
        assertThat(due("0 30 2 * * *", "2026-03-28T00:00:00Z", "2026-03-30T12:00:00Z", Duration.ofDays(9))
                        .ticks())
                .map(Instant::toString)
                .containsExactly("2026-03-28T01:30:00Z", "2026-03-30T00:30:00Z");
    }

    @Test
    void aTimeThatTheClocksRepeatHasTwoTicks() {
        assertThat(due("0 30 2 * * *", "2026-10-24T12:00:00Z", "2026-10-25T12:00:00Z", Duration.ofDays(9))
                        .ticks())
                .map(Instant::toString)
                .containsExactly("2026-10-25T00:30:00Z", "2026-10-25T01:30:00Z");
    }

    private static CronScheduler.Due due(String cron, String last, String now, Duration patience) {
        return CronScheduler.due(CronExpression.parse(cron), BERLIN, Instant.parse(last), Instant.parse(now), patience);
    }
}
