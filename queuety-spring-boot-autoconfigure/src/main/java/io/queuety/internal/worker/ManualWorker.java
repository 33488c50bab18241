package io.queuety.internal.worker;

import static java.util.Objects.requireNonNull;

import io.queuety.LogEntry;
import io.queuety.internal.admission.Admission;
import io.queuety.internal.admission.Capacity;
import io.queuety.internal.admission.Engine;
import io.queuety.internal.admission.Round;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.maintenance.Maintenance;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** A worker without threads of its own, whose clock can be moved. It serves tests. */
public final class ManualWorker {

    private static final Capacity ONE_JOB = new Capacity(1, 1, false);

    private final Engine engine;
    private final Store store;
    private final Runner runner;
    private final Maintenance.Tasks tasks;
    private Duration ahead = Duration.ZERO;
    private boolean joined;

    public ManualWorker(Engine engine, Runner.Tools tools, Maintenance.Tasks tasks) {
        this.engine = engine;
        this.store = engine.store();
        this.runner = new Runner(engine, tools, () -> {});
        this.tasks = tasks;
    }

    public synchronized List<LogEntry> drain() {
        if (store.dispatches().joinsTransaction()) {
            throw new IllegalStateException(
                    "drain() was called in a transaction, whose jobs no worker can see before it commits."
                            + " Take @Transactional off the test, and clean up with reset().");
        }
        join();
        tasks.cron().runOnce(Bounds.DELAY);
        Admission admission = new Admission(engine, Duration.ofMillis(100), false);
        List<LogEntry> runs = new ArrayList<>();
        Round round;
        do {
            while (engine.lease().valid().isEmpty()) {
                engine.lease().renew();
            }
            round = admission.claim(ONE_JOB, engine.lease().valid().orElseThrow());
            for (Claim claim : round.claims()) {
                runs.addAll(run(claim));
                admission.onNewJobs();
                admission.onRoomFreed(claim.handler());
            }
            if (round.claims().isEmpty() && !round.settled()) {
                Waits.uninterrupted(round.next());
            }
        } while (!round.settled());
        return runs;
    }

    public synchronized void advance(Duration duration) {
        if (duration.isNegative() || duration.compareTo(Bounds.DELAY.minus(ahead)) > 0) {
            throw new IllegalArgumentException("The time cannot advance by " + duration + ". It only goes forward, by "
                    + Bounds.DELAY.toDays() + " days in all.");
        }
        shiftClock(ahead.plus(duration));
    }

    public synchronized void reset() {
        shiftClock(Duration.ZERO);
        tasks.permits().sweep(true);
        store.housekeeping().clear();
        engine.tallies().forget();
    }

    private void shiftClock(Duration ahead) {
        join();
        this.ahead = ahead;
        store.housekeeping().shiftClock(Micros.of(ahead));
        engine.lease().renew();
    }

    /** Becomes a worker, so that this test's limits hold even where the database has older ones. */
    private void join() {
        if (!joined) {
            engine.lease().takeAsWorker(engine.handlers().byName().keySet(), Set.of(), 1);
            tasks.declarations().sync();
            joined = true;
        }
    }

    private List<LogEntry> run(Claim claim) {
        Run run = new Run(claim, requireNonNull(engine.handlers().byName().get(claim.handler())), System.nanoTime());
        Runner.Result result = runner.run(run);
        if (!result.stored()) {
            store.endings().end(List.of(result.ending()));
        }
        engine.held().ended(claim);
        return result.ending().run() == null ? List.of() : store.jobs().log(claim.id(), 1);
    }
}
