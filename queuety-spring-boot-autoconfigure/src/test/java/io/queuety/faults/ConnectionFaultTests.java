package io.queuety.faults;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import io.queuety.Job;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.support.Fact;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/**
 * Connections that are cut or go silent, and commits whose answer is lost. Where no lease may be lost,
 * it is longer than the rig's, for a busy machine.
 */
class ConnectionFaultTests {

    @TestFactory
    List<DynamicTest> aWorkerWhoseConnectionsAreCutOrSilentKeepsItsJobs() {
        return Servers.atOnce(kind -> {
            try (Rig rig = new Rig(kind.create())) {
                Network network = rig.network();
                HikariPoolMXBean pool = rig.local(
                                GatedHandlers.class,
                                "victim",
                                network.address(),
                                "queuety.worker.lease=12s",
                                "spring.datasource.hikari.maximum-pool-size=3",
                                "spring.datasource.hikari.minimum-idle=3")
                        .getBean(HikariDataSource.class)
                        .getHikariPoolMXBean();
                List<Long> ids = rig.dispatch(4, JobRequest.of("gated", null));
                rig.awaitFacts("start", 4);
                rig.gate("other").open();
                rig.local("other");

                network.cut();
                rig.awaitWorking("victim");
                // This URL sets no time-out, without which a connection that is dropped as it opens blocks the pool.
                Rig.await("a full pool").until(() -> pool.getTotalConnections() == 3 && network.connections() > 3);
                network.drop();
                rig.gate("victim").open();
                rig.awaitWorking("victim");

                Audit.of(rig, List.of()).assertClean();
                assertThat(rig.journal.facts("start")).extracting(Fact::job).containsExactlyInAnyOrderElementsOf(ids);
            }
        });
    }

    @TestFactory
    List<DynamicTest> aCommitWhoseAnswerIsLostNeitherLosesNorRepeatsAJob() {
        return Servers.atOnce(kind -> {
            try (Rig rig = new Rig(kind.create())) {
                Network network = rig.network();
                // Without prepared statements, PostgreSQL's driver sends each statement's text every time.
                rig.local(
                        GatedHandlers.class,
                        "victim",
                        network.address().with("prepareThreshold=0"),
                        "queuety.worker.lease=6s");
                rig.gate("victim").open();

                loseAnswer(rig, network, "a claim's payload", () -> rig.dispatch("gated", "a claim's payload"));
                loseAnswer(rig, network, "a claim's payload", () -> rig.dispatch("gated_call", "a claim's payload"));
                loseAnswer(rig, network, "INSERT INTO queuety_logs", () -> rig.dispatch("gated", null));
                loseAnswer(rig, network, "INSERT INTO effects", () -> rig.dispatch("gated_charge", null));

                assertThat(Audit.of(rig, List.of()))
                        .satisfies(Audit::assertClean)
                        .returns(0, Audit::repeated)
                        .returns(1, Audit::effects);
            }
        });
    }

    /** The server never hears that the worker has given the connection up, and the job's row is locked in it. */
    @TestFactory
    List<DynamicTest> aTransactionalJobIsRunAgainIfItsConnectionGoesSilentJustBeforeTheCommit() {
        return Servers.atOnce(kind -> {
            try (Rig rig = new Rig(kind.create())) {
                Network network = rig.network();
                rig.local(Workload.class, "victim", network.address().withSocketTimeout(5));
                CompletableFuture<Void> dropped = network.atAnswerTo("INSERT INTO queuety_logs", Link::drop);

                long id = rig.dispatch("charge", 0);
                Rig.await("the job's completion").until(dropped::isDone);

                assertThat(rig.awaitStatus(id, JobStatus.COMPLETED)).returns(2, Job::attempts);
                assertThat(rig.effects()).containsExactly(id);
                rig.awaitWorking("victim");
            }
        });
    }

    private static void loseAnswer(Rig rig, Network network, String traffic, Supplier<Long> dispatch) {
        CompletableFuture<Void> lost = network.atCommitOf(traffic, Link::cut);
        long id = dispatch.get();
        Rig.await("a commit with " + traffic).until(lost::isDone);

        assertThat(rig.awaitStatus(id, JobStatus.COMPLETED)).as(traffic).returns(1, Job::attempts);
        rig.awaitWorking("victim");
    }
}
