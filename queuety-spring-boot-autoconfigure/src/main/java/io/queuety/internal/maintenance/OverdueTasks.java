package io.queuety.internal.maintenance;

import io.queuety.internal.claim.OverdueWork;
import io.queuety.internal.store.LazyThread;
import io.queuety.internal.store.Outage;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** A worker's threads for ticks and expired jobs. They run only once a poll has seen something to do. */
public final class OverdueTasks {

    private final OverdueWork overdue;
    private final CronScheduler cron;
    private final JobExpirer expirer;
    private List<LazyThread> threads = List.of();

    public OverdueTasks(OverdueWork overdue, CronScheduler cron, JobExpirer expirer) {
        this.overdue = overdue;
        this.cron = cron;
        this.expirer = expirer;
    }

    void start() {
        // A wait of zero would also go on after the stop.
        LazyThread ticks = new LazyThread(
                "queuety-schedules",
                new Outage("make schedules' jobs"),
                () -> cron.tickSchedules() ? Optional.of(Duration.ofNanos(1)) : Optional.empty());
        LazyThread expiry = new LazyThread("queuety-expiry", new Outage("cancel expired jobs"), expirer::runOnce);
        threads = List.of(ticks, expiry);
        overdue.listen(ticks::wake, expiry::wake);
    }

    void stop() throws InterruptedException {
        for (LazyThread thread : threads) {
            thread.close();
        }
    }
}
