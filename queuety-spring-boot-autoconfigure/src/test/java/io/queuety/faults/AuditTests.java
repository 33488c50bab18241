package io.queuety.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.support.Fact;
import io.queuety.support.TestDatabase;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The audit sees each thing that it is there to see. */
class AuditTests {

    @Test
    void findsALostJobADoubledEffectAndAWindowOverItsLimit() throws Exception {
        try (Rig rig = new Rig(TestDatabase.H2.create())) {
            rig.local("worker");
            rig.queuety().rateLimiter().register("call", 1_000, Workload.WINDOW);
            long doubled = rig.dispatch("charge", 0);
            long lost = rig.dispatch("quick", null);
            rig.dispatch(10 * Workload.MAX, JobRequest.of("call", 0));
            rig.awaitStatus(lost, JobStatus.COMPLETED);
            rig.jdbc().update("DELETE FROM queuety_jobs WHERE id = ?", lost);
            rig.jdbc().update("INSERT INTO effects (job_id) VALUES (?)", doubled);

            Audit audit = Audit.of(rig, List.of());

            assertThat(audit.lost()).containsExactly(lost);
            assertThat(audit.wrongEffects()).containsExactly(doubled);
            assertThat(audit.windowsOver()).isNotEmpty();
        }
    }

    @Test
    void countsApartOnlyARunThatAFreezeOfItsOwnWorkerFellInto() {
        Freeze freeze = new Freeze(1, seconds(10), seconds(20));

        assertThat(freeze.fellBetween(at(9, 1), at(21, 1))).isTrue();
        assertThat(freeze.fellBetween(at(8, 1), at(9, 1))).isFalse();
        assertThat(freeze.fellBetween(at(21, 1), at(22, 1))).isFalse();
        assertThat(freeze.fellBetween(at(9, 2), at(21, 2))).isFalse();
    }

    private static Fact at(int second, long pid) {
        return new Fact(seconds(second), pid, "call", 1, 1, "", 1);
    }

    private static long seconds(int seconds) {
        return seconds * 1_000_000_000L;
    }
}
