package io.queuety.internal.maintenance;

import io.queuety.internal.admission.Declarations;
import io.queuety.internal.admission.Engine;
import io.queuety.internal.admission.Lease;
import io.queuety.internal.admission.Permits;
import io.queuety.internal.admission.Wakeups;
import io.queuety.internal.store.InvalidSettingsException;
import io.queuety.internal.store.Outage;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;
import org.springframework.dao.DataAccessException;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/**
 * Joins this process to the cluster, and runs the periodic tasks on a scheduler that is no bean, so the host's
 * {@code @Scheduled} methods never land on it. It starts before the web server and the workers, and stops after them.
 */
public final class Maintenance implements SmartLifecycle {

    private static final Logger log = LoggerFactory.getLogger(Maintenance.class);

    private static final Duration LONGEST_INTERVAL = Duration.ofSeconds(10);

    /** The periodic tasks. */
    public record Tasks(Declarations declarations, Permits permits, Rescuer rescuer, Retention retention, Cron cron) {}

    /** What this process's worker serves. */
    public record Worker(Set<String> queues, int threads, boolean listen) {}

    private final Engine engine;
    private final Lease lease;
    private final Tasks tasks;
    private final Wakeups wakeups;
    private final @Nullable Worker worker;
    private @Nullable LeaseKeeper keeper;
    private volatile @Nullable ThreadPoolTaskScheduler scheduler;

    public Maintenance(Engine engine, Tasks tasks, Wakeups wakeups, @Nullable Worker worker) {
        this.engine = engine;
        this.lease = engine.lease();
        this.tasks = tasks;
        this.wakeups = wakeups;
        this.worker = worker;
    }

    @Override
    public int getPhase() {
        return -1_000;
    }

    @Override
    public boolean isRunning() {
        return scheduler != null;
    }

    @Override
    public void start() {
        ThreadPoolTaskScheduler started = new ThreadPoolTaskScheduler();
        started.setThreadNamePrefix("queuety-maintenance-");
        started.setPoolSize(3);
        started.setDaemon(true);
        // An interrupt would close an embedded database's file.
        started.setWaitForTasksToCompleteOnShutdown(true);
        started.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
        started.setAwaitTerminationSeconds(2);
        started.initialize();
        scheduler = started;
        try {
            join();
        } catch (RuntimeException e) {
            stop();
            throw e;
        }
        Duration third = lease.length().dividedBy(3);
        Duration interval = Collections.min(List.of(third, LONGEST_INTERVAL));
        every(worker == null ? LONGEST_INTERVAL : interval, "update its declarations", tasks.declarations()::sync);
        every(interval, "rescue jobs", whileLeased(this::tendClaims));
        every(
                tasks.retention().interval(),
                "delete old jobs",
                whileLeased(() -> tasks.retention().runOnce(this::isRunning)));
        if (worker == null) {
            every(third, "renew its lease", whileLeased(lease::renew));
        } else if (tasks.cron().needed()) {
            repeat(
                    Duration.ZERO,
                    new Outage("make cron jobs"),
                    () -> tasks.cron()
                            .runOnce(Cron.PATIENCE)
                            .next()
                            .filter(next -> next.compareTo(LONGEST_INTERVAL) < 0)
                            .orElse(LONGEST_INTERVAL));
        }
    }

    @Override
    public void stop() {
        ThreadPoolTaskScheduler stopping = scheduler;
        scheduler = null;
        if (stopping != null) {
            stopping.shutdown();
        }
        try {
            if (keeper != null) {
                keeper.stop();
            }
            tasks.permits().sweep(true);
            // Claims that are still held keep their places until the lease lapses.
            if (engine.held().none()) {
                engine.held().handBackStrays();
                lease.release();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (DataAccessException e) {
            log.warn(
                    "Queuety could not release its lease, which will lapse instead: {}",
                    e.getMostSpecificCause().toString());
        } finally {
            lease.abandon();
        }
    }

    private void join() {
        try {
            if (worker != null) {
                lease.takeAsWorker(engine.handlers().byName().keySet(), worker.queues(), worker.threads());
                keeper = new LeaseKeeper(engine.store().signals(), lease, wakeups, worker.listen());
                keeper.start();
            }
            tasks.declarations().sync();
        } catch (DataAccessException e) {
            throw new InvalidSettingsException(
                    "Queuety could not store its limits: "
                            + e.getMostSpecificCause().getMessage(),
                    "Check that its tables exist (queuety.schema.mode), and that the pool has at least 2 connections, since a worker keeps one.",
                    e);
        }
        tasks.declarations().logOverrides();
    }

    private void tendClaims() {
        tasks.permits().sweep(false);
        if (engine.held().handBackStrays() > 0) {
            wakeups.everywhere();
        }
        tasks.rescuer().runOnce();
    }

    /** A process that only dispatches has no lease, and leaves the upkeep to others. */
    private Runnable whileLeased(Runnable task) {
        return () -> {
            if (lease.taken()) {
                task.run();
            }
        };
    }

    private void every(Duration interval, String what, Runnable task) {
        repeat(interval, new Outage(what), () -> {
            task.run();
            return interval;
        });
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The task deals with its own failures.
    private void repeat(Duration delay, Outage outage, Supplier<Duration> task) {
        ThreadPoolTaskScheduler running = scheduler;
        if (running == null) {
            return;
        }
        running.getScheduledExecutor()
                .schedule(
                        () -> {
                            Duration next;
                            try {
                                next = task.get();
                                outage.succeeded();
                            } catch (RuntimeException | Error e) {
                                next = outage.failed(e);
                            }
                            if (running.equals(scheduler)) {
                                repeat(next, outage, task);
                            }
                        },
                        delay.toNanos(),
                        TimeUnit.NANOSECONDS);
    }
}
