package io.queuety.faults;

import static io.queuety.Outcome.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.support.TestDatabase;
import io.queuety.support.WorkerJvm;
import java.util.List;
import org.junit.jupiter.api.Test;

/** SIGKILL to the server, which stays down for longer than a lease. */
class DatabaseCrashTests {

    /**
     * Each says once that it fails and once that it works again: renewing the lease, claiming, recording, looking for
     * aborts, updating declarations, rescuing, sweeping and retention.
     */
    private static final int ACTIVITIES = 8;

    @Test
    void workersWaitQuietlyThenRecordWhatEndedAndLeaveEachOthersJobsAlone() throws Exception {
        try (OwnServer server = OwnServer.of(TestDatabase.POSTGRESQL);
                Rig rig = new Rig(server.start())) {
            WorkerJvm finishing = rig.jvm("finishing", rig.database);
            List<Long> finished = rig.dispatch(8, JobRequest.of("gated", null));
            rig.awaitFacts("start", 8);
            Network slowToReturn = rig.network();
            rig.local(GatedHandlers.class, "running", slowToReturn.address());
            List<Long> running = rig.dispatch(4, JobRequest.of("gated", null));
            rig.awaitFacts("start", 12);
            int printedBefore = finishing.output().length();

            server.crash();
            rig.gate("finishing").open();
            rig.awaitFacts("end", 8);
            Thread.sleep(Rig.LEASE.multipliedBy(2).toMillis());
            // The first worker to return finds the other's lease lapsed.
            slowToReturn.partition();
            server.restart();
            rig.awaitWorking("finishing");
            slowToReturn.heal();

            finished.forEach(id -> rig.awaitStatus(id, JobStatus.COMPLETED));
            Rig.await("the other worker's jobs to be left alone")
                    .during(Rig.LEASE.multipliedBy(3).dividedBy(2))
                    .until(() -> running.stream().allMatch(id -> rig.job(id).status() == JobStatus.PROCESSING));
            rig.gate("running").open();
            rig.awaitWorking("running");
            assertThat(Audit.of(rig, List.of())).satisfies(Audit::assertClean).returns(0, Audit::repeated);
            assertThat(rig.accepted())
                    .allSatisfy(id -> assertThat(rig.outcomes(id)).containsExactly(COMPLETED));
            assertThat(finishing.output().substring(printedBefore).lines())
                    .filteredOn(line -> line.matches(".* (INFO|WARN|ERROR) .*") && !line.contains("hikari"))
                    .hasSizeBetween(1, 2 * ACTIVITIES);
        }
    }
}
