package io.queuety.internal.worker;

import io.queuety.Outcome;
import io.queuety.internal.admission.Engine;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Ending;
import io.queuety.internal.store.Endings;
import io.queuety.internal.store.Outage;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Looks after runs while there are any: time-outs, lost leases, stale prefetches, and what limits must know before a run ends. */
final class Watchdog {

    private static final long TICK_NANOS = Duration.ofMillis(20).toNanos();
    private static final long INTERRUPT_PATIENCE_NANOS = Duration.ofSeconds(1).toNanos();

    private final Engine engine;
    private final Threads threads;
    private final Recorder recorder;
    private final Thread thread = new Thread(this::run, "queuety-watchdog");
    private Map<Run, Long> reportedCosts = new HashMap<>();
    private volatile boolean idle;
    private volatile boolean stopped;

    Watchdog(Engine engine, Threads threads, Recorder recorder) {
        this.engine = engine;
        this.threads = threads;
        this.recorder = recorder;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    void onNewRuns() {
        if (idle) {
            LockSupport.unpark(thread);
        }
    }

    void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    private void run() {
        Outage outage = new Outage("watch its runs");
        while (!stopped) {
            try {
                runOnce(System.nanoTime());
            } catch (RuntimeException | Error e) {
                outage.failed(e);
            }
            idle = true;
            if (threads.runs().isEmpty()) {
                threads.note(0, 0);
                LockSupport.park();
            }
            idle = false;
            LockSupport.parkNanos(TICK_NANOS);
        }
    }

    private void runOnce(long now) {
        threads.withdraw(
                run -> run.claim().prefetched() && now - run.claimedAt() > Prefetch.LONGEST_WAIT_NANOS,
                run -> recorder.record(Ending.unstarted(run.claim()), true));
        Map<Run, Long> reported = new HashMap<>();
        int slow = 0;
        int stuck = 0;
        for (Run run : threads.runs()) {
            if (!run.started()) {
                continue;
            }
            long age = now - run.startedAt();
            if (engine.lease().lost(run.claim())) {
                run.interrupt(Outcome.LOST);
            } else if (age / 1_000 > Micros.of(run.settings().timeout())) {
                run.interrupt(Outcome.TIMED_OUT);
            }
            slow += age > Prefetch.LONGEST_WAIT_NANOS ? 1 : 0;
            stuck += run.ignoresInterrupt(now, INTERRUPT_PATIENCE_NANOS) ? 1 : 0;
            report(run, now, reported);
        }
        reportedCosts = reported;
        threads.note(slow, stuck);
    }

    /** Reports a start that a limit counts from or that puts an attempt at stake, and each new cost. */
    private void report(Run run, long now, Map<Run, Long> reported) {
        // Under snapshot isolation, a write to its row would make a transactional job's own completion fail.
        if (run.settings().transactional() || now - run.underWayAt() < 0) {
            return;
        }
        long cost = run.cost();
        Long last = reportedCosts.get(run);
        boolean startMatters = (run.claim().prefetched() && now - run.startedAt() > Prefetch.LONGEST_WAIT_NANOS)
                || engine.catalogs().last().traits(run.claim().handler()).startWindow() != Micros.NEVER;
        if (last == null ? startMatters || cost != run.claim().cost() : cost != last) {
            recorder.report(new Endings.Progress(run.claim(), run.underWayAt(), cost));
            reported.put(run, cost);
        } else if (last != null) {
            reported.put(run, last);
        }
    }
}
