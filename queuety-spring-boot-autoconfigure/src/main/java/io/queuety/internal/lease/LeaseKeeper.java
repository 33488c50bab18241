package io.queuety.internal.lease;

import io.queuety.internal.store.Outage;
import io.queuety.internal.store.Signals;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** A worker's thread that renews its lease and listens for signals, on a connection that no handler can take. */
public final class LeaseKeeper {

    private static final Duration STOP_CHECK = Duration.ofMillis(100);

    private final Signals signals;
    private final Lease lease;
    private final Runnable onSignal;
    private final boolean listen;
    private final Outage outage = new Outage("renew its lease");
    private final CompletableFuture<Boolean> reserved = new CompletableFuture<>();
    private final Thread thread = new Thread(this::run, "queuety-lease");
    private volatile boolean stopped;

    public LeaseKeeper(Signals signals, Lease lease, Runnable onSignal, boolean listen) {
        this.signals = signals;
        this.lease = lease;
        this.onSignal = onSignal;
        this.listen = listen;
    }

    /** Returns once the connection is reserved. */
    public void start() {
        thread.setDaemon(true);
        thread.start();
        reserved.join();
    }

    public void stop() throws InterruptedException {
        stopped = true;
        LockSupport.unpark(thread);
        thread.join(1_000);
    }

    private void run() {
        while (!stopped) {
            try (Signals.Reserved connection = signals.reserve(listen)) {
                reserved.complete(true);
                keep(connection);
            } catch (RuntimeException | Error e) {
                reserved.completeExceptionally(e);
                lease.broke();
                LockSupport.parkNanos(
                        Math.min(outage.failed(e).toNanos(), lease.length().toNanos() / 6));
            }
        }
    }

    private void keep(Signals.Reserved connection) {
        // Signals may have been missed while there was no connection.
        boolean wake = true;
        while (!stopped) {
            long next = System.nanoTime() + lease.length().toNanos() / 3;
            wake |= lease.valid().isEmpty();
            lease.renew(connection.leases());
            outage.succeeded();
            do {
                if (wake) {
                    onSignal.run();
                }
                wake = connection.await(Duration.ofNanos(Math.min(STOP_CHECK.toNanos(), next - System.nanoTime())));
            } while (!stopped && next - System.nanoTime() > 0);
        }
    }
}
