package io.queuety.actuate;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;

/** Shows the gauges a new snapshot every few seconds, on a thread of its own. */
final class GaugeRefresher implements SmartLifecycle {

    private static final Logger log = LoggerFactory.getLogger(GaugeRefresher.class);

    private static final Duration SHORTEST_PAUSE = Duration.ofSeconds(5);
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
    private static final int PAUSE_PER_TIME_TAKEN = 20;

    private final Snapshots snapshots;
    private final ClusterGauges gauges;
    private volatile CountDownLatch running = new CountDownLatch(0);
    private boolean failing;

    GaugeRefresher(Snapshots snapshots, ClusterGauges gauges) {
        this.snapshots = snapshots;
        this.gauges = gauges;
    }

    /** Refreshes once, and returns how long to wait before the next time. */
    synchronized Duration runOnce() {
        long started = System.nanoTime();
        try {
            gauges.show(snapshots.current());
            failing = false;
            return pauseAfter(Duration.ofNanos(System.nanoTime() - started));
        } catch (RuntimeException e) {
            gauges.showUnknown();
            if (!failing && isRunning()) {
                log.warn("The gauges are NaN until the database can be read again: {}", e.toString());
            }
            failing = true;
            return SHORTEST_PAUSE;
        }
    }

    /** Every process counts the same jobs, so a slow count is taken less often. */
    static Duration pauseAfter(Duration took) {
        long millis = took.multipliedBy(PAUSE_PER_TIME_TAKEN).toMillis();
        return Duration.ofMillis(Math.min(Math.max(millis, SHORTEST_PAUSE.toMillis()), LONGEST_PAUSE.toMillis()));
    }

    @Override
    public void start() {
        CountDownLatch stopped = new CountDownLatch(1);
        running = stopped;
        Thread thread = new Thread(() -> refreshUntil(stopped), "queuety-gauges");
        thread.setDaemon(true);
        thread.start();
    }

    /** Does not interrupt the thread: that would close the file of an embedded database. */
    @Override
    public void stop() {
        running.countDown();
    }

    @Override
    public boolean isRunning() {
        return running.getCount() > 0;
    }

    private void refreshUntil(CountDownLatch stopped) {
        try {
            Duration pause;
            do {
                pause = runOnce();
            } while (!stopped.await(pause.toMillis(), TimeUnit.MILLISECONDS));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
