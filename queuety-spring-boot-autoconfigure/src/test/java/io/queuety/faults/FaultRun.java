package io.queuety.faults;

import io.queuety.support.WorkerJvm;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Three worker JVMs run a {@link GroupWorkload} while faults hit them, each before they have recovered from the last. The
 * seed fixes the faults' order, victims and lengths, but not what the workers are doing when one hits.
 */
final class FaultRun {

    /** On PostgreSQL a write shows in the answer, and on the others in the request. */
    private static final String WRITE = "(UPDATE|INSERT 0) [1-9]|COMMIT\0|(UPDATE|INSERT INTO) queuety_";

    record Audits(Audit jobs, GroupAudit groups) {}

    private final Rig rig;
    private final OwnServer server;
    private final Random random;
    private final List<Worker> workers;
    private final List<Freeze> freezes = new ArrayList<>();
    private final Map<Fault, Integer> applied = new EnumMap<>(Fault.class);

    FaultRun(Rig rig, OwnServer server, long seed) {
        this.rig = rig;
        this.server = server;
        this.random = new Random(seed);
        this.workers = IntStream.range(0, 3).mapToObj(i -> new Worker("w" + i)).toList();
    }

    /** Applies faults until there have been so many faults, jobs and batches, and checks that all workers recover. */
    Audits run(int faults, int jobs, int jobsASecond, int batches) throws Exception {
        workers.forEach(worker -> worker.jvm.awaitReady());
        Producer producer = new Producer(rig, random.nextLong(), jobsASecond);
        BatchProducer batchProducer = new BatchProducer(rig, random.nextLong());
        List<Fault> deck = new ArrayList<>();
        for (int done = 0;
                done < faults
                        || rig.accepted().size() < jobs
                        || batchProducer.accepted().size() < batches;
                done++) {
            if (deck.isEmpty()) {
                deck.addAll(List.of(Fault.values()));
                Collections.shuffle(deck, random);
            }
            Worker victim = workers.get(random.nextInt(workers.size()));
            victim.jvm.awaitReady();
            letPass(0.2, 0.8);
            apply(deck.remove(0), victim);
        }
        workers.forEach(worker -> rig.awaitWorking(worker.name));
        producer.stop();
        batchProducer.stop();
        GroupAudit groups = GroupAudit.of(rig, batchProducer.accepted());
        return new Audits(Audit.of(rig, freezes), groups);
    }

    Map<Fault, Integer> applied() {
        return applied;
    }

    private void apply(Fault fault, Worker victim) throws InterruptedException {
        rig.journal.record("fault", fault + " " + victim.jvm.pid());
        switch (fault) {
            case KILL -> {
                victim.jvm.kill();
                victim.launch();
            }
            case RESTART -> {
                victim.jvm.terminate();
                victim.launch();
            }
            case FREEZE -> freeze(victim.jvm);
            case CUT -> victim.network.cut();
            case DROP -> victim.network.drop();
            case PARTITION -> {
                victim.network.partition();
                letPass(2, 3);
                victim.network.heal();
            }
            case LOSE_ANSWERS -> {
                for (int i = 0; i < 5; i++) {
                    CompletableFuture<Void> lost = victim.network.atCommitOf(WRITE, Link::cut);
                    Rig.await("a commit by " + victim.jvm).until(lost::isDone);
                }
            }
            case CRASH_DATABASE -> {
                // An application that starts without its database ends, with or without Queuety.
                workers.forEach(worker -> worker.jvm.awaitReady());
                server.crash();
                letPass(0, 2);
                server.restart();
            }
        }
        applied.merge(fault, 1, Integer::sum);
    }

    private void freeze(WorkerJvm jvm) throws InterruptedException {
        long from = System.nanoTime();
        jvm.freeze();
        letPass(2, 3);
        jvm.thaw();
        freezes.add(new Freeze(jvm.pid(), from, System.nanoTime()));
    }

    private void letPass(double leastLeases, double mostLeases) throws InterruptedException {
        Thread.sleep((long) (Rig.LEASE.toMillis() * random.nextDouble(leastLeases, mostLeases)));
    }

    private final class Worker {

        final String name;
        final Network network = rig.network();
        WorkerJvm jvm;

        Worker(String name) {
            this.name = name;
            launch();
        }

        void launch() {
            // For the handlers' own statements, as the production checklist asks.
            Address address = network.address().withSocketTimeout(10);
            jvm = rig.closing(rig.command(GroupWorkload.class, name, address).launch());
        }
    }
}
