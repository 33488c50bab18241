package io.queuety.autoconfigure;

import io.queuety.LogEntry;
import io.queuety.internal.admission.Declarations;
import io.queuety.internal.admission.Engine;
import io.queuety.internal.admission.Permits;
import io.queuety.internal.admission.Wakeups;
import io.queuety.internal.handler.Payloads;
import io.queuety.internal.handler.Telemetry;
import io.queuety.internal.jdbc.Database;
import io.queuety.internal.maintenance.Cron;
import io.queuety.internal.maintenance.Maintenance;
import io.queuety.internal.maintenance.Rescuer;
import io.queuety.internal.maintenance.Retention;
import io.queuety.internal.worker.ManualWorker;
import io.queuety.internal.worker.Runner;
import io.queuety.internal.worker.WorkerPool;
import io.queuety.test.QueuetyTester;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadFactory;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.thread.Threading;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.scheduling.concurrent.CustomizableThreadFactory;
import org.springframework.util.function.SingletonSupplier;

/** Wires what runs in the background, and the tester that stands in for it. */
@Configuration(proxyBeanMethods = false)
class WorkerConfiguration {

    private static final String THREAD_NAME = "queuety-worker-";

    @Bean
    Maintenance.Tasks queuetyTasks(
            Engine engine,
            Declarations declarations,
            Permits permits,
            Wakeups wakeups,
            Telemetry telemetry,
            QueuetyProperties properties) {
        return new Maintenance.Tasks(
                declarations,
                permits,
                new Rescuer(engine, wakeups),
                new Retention(engine, properties.getRetention()),
                new Cron(engine, wakeups, telemetry));
    }

    @Bean
    Maintenance queuetyMaintenance(
            Engine engine,
            Maintenance.Tasks tasks,
            Wakeups wakeups,
            QueuetyProperties properties,
            ListableBeanFactory beans) {
        QueuetyProperties.Worker worker = properties.getWorker();
        // After AOT processing, the bean and the property can differ.
        boolean works = worker.isEnabled() && beans.containsBean("queuetyWorkerPool");
        return new Maintenance(
                engine,
                tasks,
                wakeups,
                works
                        ? new Maintenance.Worker(Set.copyOf(worker.getQueues()), worker.getThreads(), worker.isListen())
                        : null);
    }

    @Bean
    Runner.Tools queuetyRunnerTools(
            Payloads payloads, Telemetry telemetry, Wakeups wakeups, Database database, ListableBeanFactory beans) {
        return new Runner.Tools(
                payloads,
                telemetry,
                wakeups,
                SingletonSupplier.of(() -> TransactionManagers.select(beans, database))::obtain);
    }

    @Bean
    @ConditionalOnBooleanProperty(name = "queuety.worker.enabled", matchIfMissing = true)
    WorkerPool queuetyWorkerPool(
            Engine engine,
            Runner.Tools tools,
            Maintenance.Tasks tasks,
            QueuetyProperties properties,
            Environment environment) {
        QueuetyProperties.Worker worker = properties.getWorker();
        return new WorkerPool(
                engine,
                tools,
                new WorkerPool.Settings(
                        worker.isEnabled(),
                        worker.getThreads(),
                        worker.getSleep(),
                        worker.isOnce(),
                        worker.getShutdownTimeout(),
                        threads(environment)),
                tasks);
    }

    @Bean
    CloseWhenDone queuetyCloseWhenDone(ConfigurableApplicationContext context) {
        return new CloseWhenDone(context);
    }

    @Bean
    @ConditionalOnClass(name = "org.springframework.test.context.TestContext")
    @ConditionalOnBooleanProperty(name = "queuety.worker.enabled", havingValue = false)
    @ConditionalOnMissingBean
    QueuetyTester queuetyTester(Engine engine, Runner.Tools tools, Maintenance.Tasks tasks) {
        return new Tester(new ManualWorker(engine, tools, tasks));
    }

    private static ThreadFactory threads(Environment environment) {
        if (Threading.VIRTUAL.isActive(environment)) {
            return new VirtualThreadTaskExecutor(THREAD_NAME).getVirtualThreadFactory();
        }
        CustomizableThreadFactory platform = new CustomizableThreadFactory(THREAD_NAME);
        // A handler that ignores its interrupt must not keep the JVM alive.
        platform.setDaemon(true);
        return platform;
    }

    private record Tester(ManualWorker worker) implements QueuetyTester {

        @Override
        public List<LogEntry> drain() {
            return worker.drain();
        }

        @Override
        public void advance(Duration duration) {
            worker.advance(duration);
        }

        @Override
        public void reset() {
            worker.reset();
        }
    }
}
