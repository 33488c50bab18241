package io.queuety.internal.store;

import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs a task whenever it is woken or the task asks to, on a thread that exists only while there is work. */
public final class LazyThread {

    private final String name;
    private final Outage outage;
    private final Supplier<Optional<Duration>> task;
    private @Nullable Thread thread;
    private boolean woken;
    private volatile boolean closed;

    /** Takes a task that returns how long until its next run, or nothing if only a wake-up brings that. */
    public LazyThread(String name, Outage outage, Supplier<Optional<Duration>> task) {
        this.name = name;
        this.outage = outage;
        this.task = task;
    }

    public synchronized void wake() {
        woken = true;
        if (thread == null && !closed) {
            thread = new Thread(null, this::run, name, 0, false);
            thread.setDaemon(true);
            thread.start();
        }
        notifyAll();
    }

    /** Lets the task do what it can do at once, for a moment. */
    public void close() throws InterruptedException {
        Thread running;
        synchronized (this) {
            running = thread;
            closed = true;
            notifyAll();
        }
        if (running != null) {
            running.join(Duration.ofSeconds(2).toMillis());
        }
    }

    private void run() {
        Optional<Duration> next = Optional.of(Duration.ZERO);
        try {
            while (await(next)) {
                next = runTask();
            }
        } catch (InterruptedException e) {
            synchronized (this) {
                thread = null;
            }
        }
    }

    private Optional<Duration> runTask() {
        try {
            Optional<Duration> next = task.get();
            outage.succeeded();
            return next;
        } catch (RuntimeException | Error e) {
            if (!closed) {
                Waits.until(() -> closed, outage.failed(e));
            }
            return Optional.of(Duration.ofMillis(1));
        }
    }

    /** Returns false, and lets the thread go, once it is closed or has been idle for a minute. */
    private synchronized boolean await(Optional<Duration> next) throws InterruptedException {
        long deadline = System.nanoTime() + next.orElse(Duration.ofMinutes(1)).toNanos();
        while (!woken && !closed && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
        }
        boolean run = woken || next.filter(wait -> !closed || wait.isZero()).isPresent();
        woken = false;
        if (!run) {
            thread = null;
        }
        return run;
    }
}
