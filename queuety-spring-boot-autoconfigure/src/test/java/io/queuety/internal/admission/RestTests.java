package io.queuety.internal.admission;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class RestTests {

    private final Rest rest = new Rest();

    @Test
    void aChangeEndsARestButNotBeforeItsFloor() {
        rest.untilOpening(900, 100, false);
        rest.onNewJobs();
        assertThat(rest).extracting(Rest::until, Rest::unsettled).containsExactly(900L, false);

        rest.end();

        assertThat(rest).extracting(Rest::until, Rest::unsettled).containsExactly(100L, true);
    }

    @Test
    void newJobsEndTheRestOfALaneWhereTheyMayHaveRoom() {
        rest.untilOpening(900, 1_000, true);

        rest.onNewJobs();

        assertThat(rest).extracting(Rest::until, Rest::unsettled).containsExactly(900L, true);
    }

    @Test
    void aLockThatStaysTakenIsTriedLessOftenUpToABound() {
        List<Long> waits = new ArrayList<>();
        for (int i = 0; i < 10; i++) {
            rest.contended(1_000_000);
            waits.add(rest.until() - 1_000_000);
        }

        assertThat(waits.get(0)).isBetween(1_000L, 2_000L);
        assertThat(waits.get(9)).isBetween(25_000L, 50_000L);
        assertThat(rest.unsettled()).isTrue();
    }
}
