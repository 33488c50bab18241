package io.queuety.internal.worker;

import static java.util.Objects.requireNonNull;

import io.queuety.JobStatus;
import io.queuety.Outcome;
import io.queuety.internal.admission.Admission;
import io.queuety.internal.admission.Engine;
import io.queuety.internal.admission.Round;
import io.queuety.internal.admission.Wakeups;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Ending;
import java.time.Duration;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/** A worker from one start to the next stop. It connects claiming, running and recording. */
final class Shift {

    private static final Logger log = LoggerFactory.getLogger(Shift.class);

    private static final Duration DATABASE_PATIENCE = Duration.ofSeconds(5);
    private static final Duration INTERRUPT_PATIENCE = Duration.ofSeconds(2);

    private final Engine engine;
    private final Wakeups wakeups;
    private final WorkerPool.Settings settings;
    private final Admission admission;
    private final Runner runner;
    private final Recorder recorder;
    private final Threads threads;
    private final Watchdog watchdog;
    private final ClaimLoop loop;

    Shift(Engine engine, Runner.Tools tools, WorkerPool.Settings settings, Runnable onSettled) {
        this.engine = engine;
        this.wakeups = tools.wakeups();
        this.settings = settings;
        this.admission = new Admission(engine, settings.sleep(), settings.once());
        this.runner = new Runner(engine, tools, this::handBackPrefetched);
        this.recorder = new Recorder(engine.store().endings(), this::onStored, this::onProgress);
        this.threads = new Threads(settings.threads(), settings.threadFactory(), this::run, this::onCapacity);
        this.watchdog = new Watchdog(engine, threads, recorder);
        this.loop = new ClaimLoop(engine, admission, threads, recorder, this::submit, onSettled);
    }

    void start() {
        wakeups.onWakeup(() -> {
            admission.onNewJobs();
            loop.wake();
        });
        recorder.start();
        watchdog.start();
        loop.start();
    }

    int busy() {
        return threads.busy();
    }

    /** Stops claiming, waits, interrupts, and hands the rest back without using an attempt. */
    void stop() throws InterruptedException {
        wakeups.onWakeup(() -> {});
        try {
            loop.stop(DATABASE_PATIENCE);
            handBackPrefetched();
            if (!Waits.until(threads.runs()::isEmpty, settings.shutdownTimeout())) {
                threads.withdraw(run -> true, this::handBack);
                threads.runs().forEach(run -> run.interrupt(Outcome.INTERRUPTED));
                Waits.until(threads.runs()::isEmpty, INTERRUPT_PATIENCE);
                threads.runs().forEach(this::abandon);
            }
        } finally {
            threads.shutdown();
            watchdog.stop();
            recorder.stop(DATABASE_PATIENCE);
        }
    }

    private void submit(Round round) {
        if (round.limitsChanged()) {
            handBackPrefetched();
        }
        long now = System.nanoTime();
        for (Claim claim : round.claims()) {
            threads.submit(
                    new Run(claim, requireNonNull(engine.handlers().byName().get(claim.handler())), now));
        }
        if (!round.claims().isEmpty()) {
            watchdog.onNewRuns();
        }
    }

    private void run(Run run) {
        Runner.Result result;
        try {
            result = runner.run(run);
        } catch (RuntimeException | Error e) {
            // Tracing or logging has failed, or memory ran out. The claim must still end, and the run may have
            // happened.
            result = new Runner.Result(Verdicts.unknown(run, e), false);
        }
        if (result.stored()) {
            onStored(List.of(result.ending()));
        } else {
            recorder.record(result.ending(), freesRoom(result.ending()));
        }
    }

    private void onStored(List<Ending> endings) {
        for (Ending ending : endings) {
            if (freesRoom(ending)) {
                admission.onRoomFreed(ending.claim().handler());
                loop.wake();
            }
            engine.held().ended(ending.claim());
        }
        if (endings.stream().anyMatch(ending -> ending.status() == JobStatus.PENDING)) {
            wakeups.everywhere();
        } else if (settings.once()) {
            loop.wake();
        }
        onCapacity();
    }

    private void onProgress(Claim claim) {
        admission.onRoomFreed(claim.handler());
        loop.wake();
    }

    private void onCapacity() {
        loop.onCapacity();
    }

    /** Returns whether an ending makes room sooner than one window on. */
    private boolean freesRoom(Ending ending) {
        return ending.status() != JobStatus.COMPLETED
                || ending.run() == null
                || ending.run().cost() != ending.claim().cost()
                || engine.catalogs().last().traits(ending.claim().handler()).crowdable();
    }

    private void handBackPrefetched() {
        threads.withdraw(run -> run.claim().prefetched(), this::handBack);
    }

    private void handBack(Run run) {
        recorder.record(Ending.unstarted(run.claim()), true);
    }

    /** A limited job's thread may yet make its call, so it keeps its place until the lease lapses. */
    private void abandon(Run run) {
        log.warn(
                "Job {} of '{}' ignores its interrupt, and is left running",
                run.id(),
                run.claim().handler());
        if (!engine.catalogs().last().traits(run.claim().handler()).limited()) {
            recorder.record(Verdicts.handedBack(run, System.nanoTime()), true);
            return;
        }
        try {
            engine.store().endings().stakeAttempt(run.claim(), false);
        } catch (DataAccessException e) {
            log.warn(
                    "Job {} will lose an attempt: {}",
                    run.id(),
                    e.getMostSpecificCause().toString());
        }
    }
}
