package io.queuety.internal.worker;

import io.queuety.internal.admission.Admission;
import io.queuety.internal.admission.Capacity;
import io.queuety.internal.admission.Engine;
import io.queuety.internal.admission.Round;
import io.queuety.internal.store.Outage;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The thread that claims whenever there is capacity and a reason to look, and otherwise sleeps. */
final class ClaimLoop {

    private static final Duration LEASE_CHECK = Duration.ofMillis(50);

    private final Engine engine;
    private final Admission admission;
    private final Threads threads;
    private final Recorder recorder;
    private final Consumer<Round> onRound;
    private final Runnable onSettled;
    private final Outage outage = new Outage("claim jobs");
    private final Thread thread = new Thread(this::run, "queuety-claim");
    private volatile boolean woken;
    private volatile boolean awaitsCapacity;
    private volatile boolean needsThread;
    private volatile boolean stopped;

    /** Calls {@code onSettled} when nothing runs here and no job is due and has room. */
    ClaimLoop(
            Engine engine,
            Admission admission,
            Threads threads,
            Recorder recorder,
            Consumer<Round> onRound,
            Runnable onSettled) {
        this.engine = engine;
        this.admission = admission;
        this.threads = threads;
        this.recorder = recorder;
        this.onRound = onRound;
        this.onSettled = onSettled;
    }

    void start() {
        // It keeps an application that only works alive.
        thread.setDaemon(false);
        thread.start();
    }

    /** Ends the sleep: there may be a job that can start. */
    void wake() {
        if (!woken) {
            woken = true;
            LockSupport.unpark(thread);
        }
    }

    void onCapacity() {
        if (awaitsCapacity && ready()) {
            awaitsCapacity = false;
            LockSupport.unpark(thread);
        }
    }

    void stop(Duration patience) throws InterruptedException {
        stopped = true;
        LockSupport.unpark(thread);
        thread.join(patience.toMillis());
    }

    private void run() {
        while (!stopped) {
            try {
                awaitCapacity();
                sleep(stopped ? Duration.ZERO : round());
                outage.succeeded();
            } catch (RuntimeException | Error e) {
                Waits.until(() -> stopped, outage.failed(e));
            }
        }
    }

    private Duration round() {
        woken = false;
        OptionalLong lease = engine.lease().valid();
        Capacity capacity = threads.capacity();
        if (lease.isEmpty() || capacity.most() == 0) {
            return lease.isEmpty() ? LEASE_CHECK : Duration.ZERO;
        }
        boolean idle = engine.held().none();
        Round round = admission.claim(capacity, lease.getAsLong());
        onRound.accept(round);
        needsThread = round.needsThread();
        if (idle && round.settled() && !woken) {
            onSettled.run();
        }
        return round.next();
    }

    private boolean ready() {
        return !recorder.behind() && (needsThread ? threads.capacity().freeThreads() > 0 : threads.hungry());
    }

    private void awaitCapacity() {
        while (!stopped) {
            // Set before the check, or a thread that is freed in between would not end the wait.
            awaitsCapacity = true;
            if (ready()) {
                break;
            }
            LockSupport.park();
        }
        awaitsCapacity = false;
    }

    private void sleep(Duration length) {
        long deadline = System.nanoTime() + length.toNanos();
        while (!stopped && !woken && deadline - System.nanoTime() > 0) {
            LockSupport.parkNanos(deadline - System.nanoTime());
        }
    }
}
