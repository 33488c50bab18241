package io.queuety.faults;

import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.QueuetyHandler;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import io.queuety.support.WorkerJvm;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Workers under load while Patroni moves the primary. Only {@code scripts/check-failover} runs it. */
class FailoverCheck {

    private static final Duration BACK_WITHIN = Duration.ofSeconds(10);
    private static final Duration LAG = Duration.ofSeconds(3);
    private static final int JOBS_A_SECOND = 100;

    static final String[] DEFAULT_TIMES = {
        "queuety.worker.lease=30s", "queuety.worker.sleep=1s", "spring.datasource.hikari.connection-timeout=30000"
    };

    private final int failovers = Integer.getInteger("failover.count", 12);
    private final String options = System.getProperty("failover.options", "socketTimeout=60&hostRecheckSeconds=1");

    @Test
    void synchronousReplicationLosesNothing() throws Exception {
        try (Patroni patroni = new Patroni();
                Rig rig = new Rig(patroni.start("synchronous").with(options))) {
            startWorkers(rig);
            Producer producer = new Producer(rig, 1, JOBS_A_SECOND);
            BatchProducer batches = new BatchProducer(rig, 2);
            List<Duration> recoveries = new ArrayList<>();

            for (int done = 0; done < failovers; done++) {
                String primary = patroni.settle();
                awaitLoad(rig);
                boolean crash = done % 2 == 1;
                Instant promotion = crash ? patroni.crash(primary) : patroni.switchOver();
                awaitAllWorking(rig);
                Duration recovery = Duration.between(promotion, Instant.now());
                recoveries.add(recovery);
                System.out.printf(
                        "%s: all work %d ms after the promotion%n",
                        crash ? "Crash" : "Switchover", recovery.toMillis());
                if (crash) {
                    patroni.revive(primary);
                }
            }

            producer.stop();
            batches.stop();
            GroupAudit groups = GroupAudit.of(rig, batches.accepted());
            Audit audit = Audit.of(rig, List.of());
            System.out.printf("Synchronous: %s%n%s%n", audit, groups);
            groups.assertClean();
            audit.assertClean();
            assertThat(audit.effects()).isPositive();
            assertThat(audit.windowsFull()).isPositive();
            assertThat(recoveries).allSatisfy(time -> assertThat(time).isLessThan(BACK_WITHIN));
        }
    }

    @Test
    void asynchronousReplicationLosesOnlyWhatTheStandbyLacks() throws Exception {
        try (Patroni patroni = new Patroni();
                Rig rig = new Rig(patroni.start("asynchronous").with(options))) {
            startWorkers(rig);
            Producer producer = new Producer(rig, 1, JOBS_A_SECOND);
            String primary = patroni.settle();
            awaitLoad(rig);

            patroni.lag(primary);
            int acceptedBefore = rig.accepted().size();
            Thread.sleep(LAG.toMillis());
            // The new primary gives the lost jobs' ids out again, which would hide them from the audit.
            producer.stop();
            patroni.crash(primary);

            Set<Long> gone = new HashSet<>(rig.accepted());
            gone.removeAll(Rig.await("the new primary")
                    .ignoreExceptions()
                    .until(() -> rig.jdbc().queryForList("SELECT id FROM queuety_jobs", Long.class), ids -> true));
            int signalsGone = producer.resendLostSignals();
            Audit audit = Audit.of(rig, List.of());
            Set<Long> ran = rig.journal.facts("end").stream().map(Fact::job).collect(toSet());
            System.out.printf(
                    "Asynchronous: %d accepted, %d of them in a lag of %s; %d gone, of which %d never ran;"
                            + " %d runs repeated; %d of %d effects wrong; %d windows over; %d signals gone%n",
                    audit.accepted(),
                    audit.accepted() - acceptedBefore,
                    LAG,
                    gone.size(),
                    gone.stream().filter(id -> !ran.contains(id)).count(),
                    audit.repeated(),
                    audit.wrongEffects().size(),
                    audit.effects(),
                    audit.windowsOver().size(),
                    signalsGone);
            assertThat(gone).as("jobs that the standby lacked").isNotEmpty();
            assertThat(audit.lost()).as("jobs that did not complete").containsExactlyInAnyOrderElementsOf(gone);
            assertThat(audit.wrongEffects()).isEmpty();
            awaitAllWorking(rig);
        }
    }

    private static void startWorkers(Rig rig) {
        List<WorkerJvm> workers = List.of(
                rig.command(GroupWorkload.class, "hasty", rig.database).launch(),
                rig.command(GroupWorkload.class, "first", rig.database)
                        .properties(DEFAULT_TIMES)
                        .launch(),
                rig.command(GroupWorkload.class, "second", rig.database)
                        .properties(DEFAULT_TIMES)
                        .launch(),
                rig.command(Listener.class, "listener", rig.database)
                        .properties(DEFAULT_TIMES)
                        .properties("queuety.worker.sleep=1h")
                        .launch());
        workers.forEach(rig::closing);
        workers.forEach(WorkerJvm::awaitReady);
    }

    private static void awaitLoad(Rig rig) {
        int enough = rig.accepted().size() + 4 * JOBS_A_SECOND;
        Rig.await("more jobs").until(() -> rig.accepted().size() >= enough);
    }

    /** The listener twice: it looks for jobs once as it reconnects, and after that only a NOTIFY wakes it. */
    private static void awaitAllWorking(Rig rig) {
        Stream.of("hasty", "first", "second", "listener")
                .map(worker ->
                        CompletableFuture.runAsync(() -> rig.awaitWorking(worker), task -> new Thread(task).start()))
                .toList()
                .forEach(CompletableFuture::join);
        rig.awaitWorking("listener");
    }

    /** A worker that has nothing to do but its probes. */
    static class Listener {

        private final Journal journal;

        Listener(Journal journal) {
            this.journal = journal;
        }

        @QueuetyHandler("probe-listener")
        public void probe(JobContext job) {
            journal.record("end", job);
        }
    }
}
