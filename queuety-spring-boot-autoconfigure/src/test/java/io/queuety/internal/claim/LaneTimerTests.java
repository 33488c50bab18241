package io.queuety.internal.claim;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LaneTimerTests {

    private final LaneTimer timer = new LaneTimer();

    @Test
    void aChangeEndsARestButNotBeforeItsFloor() {
        timer.restUntil(new NextLook(900, true), 100, false);
        timer.onNewJobs();
        assertThat(timer).extracting(LaneTimer::until, LaneTimer::unsettled).containsExactly(900L, false);

        timer.end();

        assertThat(timer).extracting(LaneTimer::until, LaneTimer::unsettled).containsExactly(100L, true);
    }

    @Test
    void newJobsEndTheRestOfALaneWhereTheyMayHaveRoom() {
        timer.restUntil(new NextLook(900, true), 1_000, true);

        timer.onNewJobs();

        assertThat(timer).extracting(LaneTimer::until, LaneTimer::unsettled).containsExactly(900L, true);
    }

    @Test
    void aLockThatStaysTakenIsTriedLessOftenUpToABound() {
        List<Long> waits = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            timer.contended(1_000_000);
            waits.add(timer.until() - 1_000_000);
        }

        assertThat(waits.get(0)).isBetween(1_000L, 2_000L);
        assertThat(waits.get(9)).isBetween(25_000L, 50_000L);
        assertThat(timer.unsettled()).isTrue();
    }
}
