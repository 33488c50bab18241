package io.queuety.internal.admission;

import io.queuety.internal.store.Outage;
import io.queuety.internal.store.Signals;
import java.time.Duration;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Tells workers that there may be work: this process's at once, and others' by a signal that is sent at most every few milliseconds. */
public final class Wakeups implements AutoCloseable {

    private static final long SPACING_NANOS = Duration.ofMillis(10).toNanos();

    private final Signals signals;
    private final Outage outage = new Outage("wake other workers");
    private final AtomicBoolean due = new AtomicBoolean();
    private final ThreadPoolExecutor sender;
    private volatile Runnable local = () -> {};

    public Wakeups(Signals signals) {
        this.signals = signals;
        CustomizableThreadFactory threads = new CustomizableThreadFactory("queuety-signal-");
        threads.setDaemon(true);
        this.sender = new ThreadPoolExecutor(
                0,
                1,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(),
                threads,
                new ThreadPoolExecutor.DiscardPolicy());
    }

    public void onWakeup(Runnable worker) {
        local = worker;
    }

    public void here() {
        local.run();
    }

    /** Call it after the commit: inside a transaction, NOTIFY would make commits wait for each other. */
    public void everywhere() {
        here();
        if (signals.supported() && !due.getAndSet(true)) {
            sender.execute(this::send);
        }
    }

    private void send() {
        due.set(false);
        try {
            signals.send();
            outage.succeeded();
            LockSupport.parkNanos(SPACING_NANOS);
        } catch (RuntimeException e) {
            LockSupport.parkNanos(outage.failed(e).toNanos());
        }
    }

    @Override
    public void close() throws InterruptedException {
        sender.shutdown();
        sender.awaitTermination(1, TimeUnit.SECONDS);
    }
}
