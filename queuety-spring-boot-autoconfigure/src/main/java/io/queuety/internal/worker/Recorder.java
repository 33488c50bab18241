package io.queuety.internal.worker;

import io.queuety.JobStatus;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Ending;
import io.queuety.internal.store.Endings;
import io.queuety.internal.store.Endings.Progress;
import io.queuety.internal.store.Outage;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** Stores outcomes in batches, on one thread, and keeps them through an outage. Until then, their jobs count as running. */
final class Recorder {

    /** Outcomes that nothing waits for gather this long, since one commit serves them all. */
    private static final long GATHER_NANOS = Duration.ofMillis(10).toNanos();

    private static final int BATCH = 500;
    private static final int MOST_ERRORS_A_BATCH = 100;

    private final Endings store;
    private final Consumer<List<Ending>> onStored;
    private final Consumer<Claim> onProgress;
    private final Queue<Ending> endings = new ConcurrentLinkedQueue<>();
    private final Map<Long, Progress> progress = new ConcurrentHashMap<>();
    private final AtomicInteger unstored = new AtomicInteger();
    private final Outage outage = new Outage("record outcomes");
    private final Thread thread = new Thread(this::run, "queuety-record");
    private volatile boolean urgent;
    private volatile boolean stopped;
    private volatile boolean abandoned;

    Recorder(Endings store, Consumer<List<Ending>> onStored, Consumer<Claim> onProgress) {
        this.store = store;
        this.onStored = onStored;
        this.onProgress = onProgress;
    }

    void start() {
        thread.setDaemon(true);
        thread.start();
    }

    void record(Ending ending, boolean awaited) {
        int waiting = unstored.incrementAndGet();
        endings.add(ending);
        if (awaited) {
            urgent = true;
        }
        if (awaited || waiting == 1 || waiting == BATCH) {
            LockSupport.unpark(thread);
        }
    }

    void report(Progress report) {
        progress.put(report.claim().id(), report);
        LockSupport.unpark(thread);
    }

    /** Returns whether so much is unstored that claiming more would only use up memory. */
    boolean behind() {
        return unstored.get() >= 3 * BATCH;
    }

    /** Stores what is left, for at most so long. */
    void stop(Duration patience) throws InterruptedException {
        stopped = true;
        LockSupport.unpark(thread);
        thread.join(patience.toMillis());
        abandoned = true;
    }

    private void run() {
        List<Ending> batch = new ArrayList<>();
        long next = System.nanoTime();
        while (!abandoned && (!stopped || unstored.get() > 0)) {
            long gathering = next - System.nanoTime();
            if (unstored.get() == 0 && progress.isEmpty()) {
                LockSupport.park();
            } else if (gathering > 0 && !urgent && !stopped && unstored.get() < BATCH) {
                LockSupport.parkNanos(gathering);
            } else {
                urgent = false;
                next = System.nanoTime() + GATHER_NANOS;
                try {
                    storeEndings(batch);
                    storeProgress();
                    outage.succeeded();
                } catch (RuntimeException | Error e) {
                    Waits.uninterrupted(outage.failed(e));
                }
            }
        }
    }

    /** A batch that fails stays in the list, and is tried again. */
    private void storeEndings(List<Ending> batch) {
        long errors = batch.stream()
                .filter(ending -> ending.status() != JobStatus.COMPLETED)
                .count();
        while (batch.size() < BATCH && errors < MOST_ERRORS_A_BATCH && !endings.isEmpty()) {
            Ending ending = endings.remove();
            batch.add(ending);
            errors += ending.run() != null && ending.run().error() != null ? 1 : 0;
        }
        if (!batch.isEmpty()) {
            store.end(batch);
            List<Ending> stored = List.copyOf(batch);
            batch.clear();
            unstored.addAndGet(-stored.size());
            onStored.accept(stored);
        }
    }

    private void storeProgress() {
        List<Progress> reports = List.copyOf(progress.values());
        if (!reports.isEmpty()) {
            store.report(reports);
            for (Progress report : reports) {
                progress.remove(report.claim().id(), report);
                onProgress.accept(report.claim());
            }
        }
    }
}
