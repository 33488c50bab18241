package io.queuety.faults;

import static io.queuety.Outcome.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.QueuetyHandler;
import io.queuety.support.Journal;
import io.queuety.support.TestDatabase;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Import;

/** A pool of 5 connections under 50 handlers that each hold one. */
class SmallPoolTests {

    @Test
    void thereIsNoDeadlockAndTheLeaseDoesNotLapse() throws Exception {
        try (Rig rig = new Rig(TestDatabase.POSTGRESQL.create())) {
            rig.dispatch(25, JobRequest.of("hold", null));
            rig.dispatch(25, JobRequest.of("gated_charge", null));
            rig.local(
                    Holder.class,
                    "starved",
                    rig.database,
                    "queuety.worker.threads=50",
                    "spring.datasource.hikari.maximum-pool-size=5",
                    "spring.datasource.hikari.connection-timeout=120000");
            // It would rescue the jobs, if the lease lapsed.
            rig.local(Workload.class, "watching", rig.database);
            rig.awaitFacts("start", 5);

            Rig.await("the pool to stay empty for two leases")
                    .during(Rig.LEASE.multipliedBy(2))
                    .until(() -> rig.journal.facts("start").size() == 5);
            rig.gate("starved").open();

            assertThat(Audit.of(rig, List.of())).satisfies(Audit::assertClean).returns(25, Audit::effects);
            assertThat(rig.accepted())
                    .allSatisfy(id -> assertThat(rig.outcomes(id)).containsExactly(COMPLETED));
        }
    }

    @Import(GatedHandlers.class)
    record Holder(
            DataSource pool,
            Journal journal,
            @Value("${faults.gate}") String gate) {

        @QueuetyHandler("hold")
        public void hold(JobContext job) throws SQLException {
            try (Connection held = pool.getConnection()) {
                journal.record("start", job);
                new Gate(Path.of(gate)).pass();
                journal.record("end", job);
            }
        }
    }
}
