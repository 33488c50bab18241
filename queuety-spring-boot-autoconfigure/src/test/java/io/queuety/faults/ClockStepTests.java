package io.queuety.faults;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.Spans;
import io.queuety.support.TestDatabase;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The database's clock steps back by five seconds, as it may after a correction or a failover. */
class ClockStepTests {

    /** With pg_catalog last on the search path, this function hides the server's own. */
    private static final String SHADOW_THE_CLOCK = """
            CREATE TABLE clock_error AS SELECT interval '0' AS behind;
            CREATE FUNCTION public.clock_timestamp() RETURNS timestamptz LANGUAGE sql VOLATILE
                AS 'SELECT pg_catalog.clock_timestamp() - behind FROM public.clock_error';
            """;

    @AutoClose
    private final Rig rig = new Rig(withAClockThatCanStep());

    @Test
    void aLongWindowGivesOnlyTheRoomThatItHadLeft() {
        rig.local(Workload.class, "worker", rig.database);
        rig.queuety().rateLimiter().register("call", 10, ofMinutes(1));
        // One by one, so that the worker has counted the window several times.
        for (int i = 0; i < 4; i++) {
            rig.awaitStatus(rig.dispatch("call", 0), JobStatus.COMPLETED);
        }

        Instant before = stepBack();
        rig.dispatch(40, JobRequest.of("call", 0));

        rig.awaitFacts("call", 10);
        rig.awaitStatus(
                rig.dispatch(1, JobRequest.of("quick", null).runAt(before)).get(0), JobStatus.COMPLETED);
        Spans.assertWithinLimit(rig.journal.facts("call"), 10, ofMinutes(1));
    }

    @Test
    void backlogsGoOnAndNoShortWindowIsOverItsLimit() {
        rig.local(Workload.class, "worker", rig.database);
        // Due long ago, so that only their limits hold them after the step.
        Instant due = Instant.now().minus(ofMinutes(10));
        rig.dispatch(3 * Workload.MAX, JobRequest.of("call", 0).runAt(due));
        rig.dispatch(3 * Workload.MAX, JobRequest.of("call_from_start", 0).runAt(due));
        rig.dispatch(
                3 * Workload.TENANT_MAX,
                JobRequest.of("call_for_tenant", 0).key("x").runAt(due));
        rig.awaitFacts("call", Workload.MAX + 1);

        stepBack();
        rig.awaitIdle();

        assertThat(rig.count(JobStatus.COMPLETED)).isEqualTo(rig.accepted().size());
        Spans.assertWithinLimit(rig.journal.facts("call"), Workload.MAX, Workload.WINDOW);
        Spans.assertWithinLimit(rig.journal.facts("call_from_start"), Workload.MAX, Workload.WINDOW);
        Spans.assertWithinLimit(rig.journal.facts("call_for_tenant"), Workload.TENANT_MAX, Workload.WINDOW);
    }

    /** Returns the database's time just before the step. */
    private Instant stepBack() {
        Instant before = rig.job(rig.dispatch("quick", null)).createdAt();
        rig.jdbc().update("UPDATE clock_error SET behind = interval '5 seconds'");
        assertThat(rig.job(rig.dispatch("quick", null)).createdAt())
                .as("the time of a dispatch after the step")
                .isBefore(before);
        return before;
    }

    private static ScratchDatabase withAClockThatCanStep() {
        ScratchDatabase database = TestDatabase.POSTGRESQL.create();
        database.jdbc().execute(SHADOW_THE_CLOCK);
        database.jdbc()
                .execute("ALTER DATABASE " + new Address(database.url()).database()
                        + " SET search_path = public, pg_catalog");
        return database;
    }
}
