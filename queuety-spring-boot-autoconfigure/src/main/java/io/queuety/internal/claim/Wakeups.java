package io.queuety.internal.claim;

import io.queuety.internal.store.Notifications;
import io.queuety.internal.store.Outage;
import java.util.List;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;

/** Tells workers that there may be work: this process's at once, and others' by a notification that is sent at most every few milliseconds. */
public final class Wakeups implements AutoCloseable {

    /** This process's worker. */
    public interface Listener {

        /** There may be new jobs, or a limit may have changed. */
        default void onNewJobs() {}

        /** The limits of this handler and key may have room sooner than was foreseen. */
        default void onRoomFreed(String handler, String key) {}

        /** These running jobs have been aborted. */
        default void onAborted(List<Long> jobs) {}

        /** A provider has asked for a pause, which is about to be stored. */
        default void beforePause() {}
    }

    /** Stands in while this process has no worker. */
    public static final Listener NOBODY = new Listener() {};

    private final Notifications notifications;
    private final Outage outage = new Outage("wake other workers");
    private final AtomicBoolean due = new AtomicBoolean();
    private final ThreadPoolExecutor sender = newSender();
    private volatile Listener local = NOBODY;

    public Wakeups(Notifications notifications) {
        this.notifications = notifications;
    }

    public void listen(Listener worker) {
        local = worker;
    }

    public Listener here() {
        return local;
    }

    /** Call it after the commit: inside a transaction, NOTIFY would make commits wait for each other. */
    public void everywhere() {
        local.onNewJobs();
        if (notifications.supported() && !due.getAndSet(true)) {
            sender.execute(this::send);
        }
    }

    /** Wakes every worker for new jobs. Takes whether their commit has notified the other processes. */
    public void afterCommit(boolean notified) {
        if (notified) {
            local.onNewJobs();
        } else {
            everywhere();
        }
    }

    private static ThreadPoolExecutor newSender() {
        CustomizableThreadFactory threads = new CustomizableThreadFactory("queuety-notify-");
        threads.setDaemon(true);
        return new ThreadPoolExecutor(
                0,
                1,
                1,
                TimeUnit.MINUTES,
                new LinkedBlockingQueue<>(),
                threads,
                new ThreadPoolExecutor.DiscardPolicy());
    }

    private void send() {
        due.set(false);
        try {
            notifications.send();
            outage.succeeded();
            LockSupport.parkNanos(Notifications.SPACING.toNanos());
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
