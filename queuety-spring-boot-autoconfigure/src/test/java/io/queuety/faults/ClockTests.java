package io.queuety.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import io.queuety.support.TestDatabase;
import io.queuety.support.WorkerJvm;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Workers whose clocks are twenty minutes apart, in time zones that are neither each other's nor the server's. */
@Tag("slow")
class ClockTests {

    @OnEachServer
    void wrongClocksAndZonesHaveNoEffect(TestDatabase kind) throws Exception {
        String faketime = Programs.require("faketime");
        try (Rig rig = new Rig(kind.create())) {
            WorkerJvm ahead = launch(rig, "ahead", "Pacific/Kiritimati", faketime, "-m", "-f", "+10m");
            WorkerJvm behind = launch(rig, "behind", "America/St_Johns", faketime, "-m", "-f", "-10m");
            ahead.awaitReady();
            behind.awaitReady();
            List<Instant> clocks = rig.journal.facts("clock").stream()
                    .map(fact -> Instant.parse(fact.key()))
                    .toList();
            assertThat(Duration.between(clocks.get(0), clocks.get(1)).abs()).isGreaterThan(Duration.ofMinutes(15));

            Fact dispatch = rig.journal.record("dispatch", "");
            List<Long> delayed = rig.dispatch(List.of(
                    JobRequest.of("probe-ahead", null).delay(Duration.ofSeconds(2)),
                    JobRequest.of("probe-behind", null).delay(Duration.ofSeconds(2))));
            rig.dispatch(3 * Workload.MAX, JobRequest.of("call", 20));
            rig.dispatch(3 * Workload.MAX, JobRequest.of("call_from_start", 20));
            long longerThanALease = rig.dispatch("charge", Rig.LEASE.toMillis() * 3 / 2);

            assertThat(Audit.of(rig, List.of())).satisfies(Audit::assertClean).returns(0, Audit::repeated);
            assertThat(rig.job(longerThanALease).attempts()).isEqualTo(1);
            assertThat(rig.journal.facts("end"))
                    .filteredOn(end -> delayed.contains(end.job()))
                    .allSatisfy(end -> assertThat(end.since(dispatch)).isGreaterThanOrEqualTo(Duration.ofSeconds(2)))
                    .extracting(Fact::pid)
                    .containsExactlyInAnyOrder(ahead.pid(), behind.pid());
            for (long id : delayed) {
                assertThat(rig.awaitStatus(id, JobStatus.COMPLETED).finishedAt().orElseThrow())
                        .isCloseTo(Instant.now(), within(3, ChronoUnit.MINUTES));
            }
        }
    }

    private static WorkerJvm launch(Rig rig, String worker, String zone, String... faketime) {
        return rig.closing(rig.command(TellsItsTime.class, worker, rig.database)
                .prefix(faketime)
                // With this "fix" every timed wait of a JVM ends at once, and its threads spin.
                .environment("FAKETIME_FORCE_MONOTONIC_FIX", "0")
                .jvmOptions("-Duser.timezone=" + zone)
                .launch());
    }

    @Import(Workload.class)
    static class TellsItsTime {

        @Bean
        ApplicationRunner tellTime(Journal journal) {
            return arguments -> journal.record("clock", Instant.now().toString());
        }
    }
}
