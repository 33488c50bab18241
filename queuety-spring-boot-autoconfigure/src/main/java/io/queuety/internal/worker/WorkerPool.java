package io.queuety.internal.worker;

import static java.util.Objects.requireNonNull;

import io.queuety.internal.admission.Engine;
import io.queuety.internal.maintenance.Cron;
import io.queuety.internal.maintenance.Maintenance;
import java.time.Duration;
import java.util.concurrent.ThreadFactory;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.context.SmartLifecycle;

/** This process's worker. It starts after the web server and stops before it, so that handlers can use everything. */
public final class WorkerPool implements SmartLifecycle {

    private static final Logger log = LoggerFactory.getLogger(WorkerPool.class);

    /** The worker's settings. */
    public record Settings(
            boolean enabled,
            int threads,
            Duration sleep,
            boolean once,
            Duration shutdownTimeout,
            ThreadFactory threadFactory) {}

    private final Engine engine;
    private final Runner.Tools tools;
    private final Settings settings;
    private final Maintenance.Tasks tasks;
    private volatile @Nullable Runnable onDone;
    private volatile @Nullable Shift shift;

    public WorkerPool(Engine engine, Runner.Tools tools, Settings settings, Maintenance.Tasks tasks) {
        this.engine = engine;
        this.tools = tools;
        this.settings = settings;
        this.tasks = tasks;
    }

    public int threads() {
        return settings.threads();
    }

    /** Returns how many threads are running a job. */
    public int busy() {
        Shift current = shift;
        return current == null ? 0 : current.busy();
    }

    /** Has a worker that runs once call this, on a thread of its own, when no job is due and has room. */
    public void whenDone(Runnable action) {
        onDone = action;
        tools.wakeups().here();
    }

    @Override
    public int getPhase() {
        return DEFAULT_PHASE - 100;
    }

    @Override
    public boolean isAutoStartup() {
        return settings.enabled();
    }

    @Override
    public boolean isRunning() {
        return shift != null;
    }

    @Override
    public void start() {
        if (engine.handlers().byName().values().stream()
                .anyMatch(handler -> handler.settings().transactional())) {
            // Fails start-up, instead of the first job.
            requireNonNull(tools.transactions().get());
        }
        Shift started = new Shift(engine, tools, settings, this::finishIfDone);
        shift = started;
        started.start();
        log.info(
                "Queuety's worker has started, with {} threads for {} handlers",
                settings.threads(),
                engine.handlers().byName().size());
    }

    @Override
    public void stop() {
        Shift stopping = shift;
        try {
            if (stopping != null) {
                stopping.stop();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } finally {
            shift = null;
        }
    }

    private void finishIfDone() {
        Runnable action = onDone;
        if (action == null || !settings.once()) {
            return;
        }
        // A worker that is gone in a moment would otherwise never get round to these.
        if (tasks.rescuer().runOnce() > 0
                || tasks.rescuer().waiting()
                || tasks.cron().runOnce(Cron.PATIENCE).jobs() > 0) {
            return;
        }
        tasks.retention().runOnce(() -> true);
        onDone = null;
        log.info("No job is due and has room, so the application closes: queuety.worker.once is true");
        new Thread(action, "queuety-once").start();
    }
}
