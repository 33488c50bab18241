package io.queuety.internal.maintenance;

import io.queuety.internal.store.Outage;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Repeats tasks on a scheduler that is no bean, so the host's {@code @Scheduled} methods never land on it. */
final class PeriodicTasks {

    private final ThreadPoolTaskScheduler scheduler = new ThreadPoolTaskScheduler();
    private volatile boolean running;

    void start() {
        scheduler.setThreadNamePrefix("queuety-maintenance-");
        scheduler.setPoolSize(3);
        scheduler.setDaemon(true);
        // An interrupt would close an embedded database's file.
        scheduler.setWaitForTasksToCompleteOnShutdown(true);
        scheduler.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        scheduler.setAwaitTerminationSeconds(2);
        scheduler.initialize();
        running = true;
    }

    void stop() {
        running = false;
        scheduler.shutdown();
    }

    /** Takes what the task does, to follow "Queuety cannot". */
    void every(Duration interval, String what, Runnable task) {
        repeat(interval, new Outage(what), () -> {
            task.run();
            return interval;
        });
    }

    /** Takes a task that returns how long until its next run. */
    @SuppressWarnings("FutureReturnValueIgnored") // The task deals with its own failures.
    void repeat(Duration delay, Outage outage, Supplier<Duration> task) {
        if (running) {
            scheduler
                    .getScheduledExecutor()
                    .schedule(() -> repeat(run(task, outage), outage, task), delay.toNanos(), TimeUnit.NANOSECONDS);
        }
    }

    private static Duration run(Supplier<Duration> task, Outage outage) {
        try {
            Duration next = task.get();
            outage.succeeded();
            return next;
        } catch (RuntimeException | Error e) {
            return outage.failed(e);
        }
    }
}
