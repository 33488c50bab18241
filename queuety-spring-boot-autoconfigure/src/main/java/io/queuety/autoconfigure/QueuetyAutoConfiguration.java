package io.queuety.autoconfigure;

import io.micrometer.observation.ObservationRegistry;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyRateLimiter;
import io.queuety.QueuetyTemplate;
import io.queuety.internal.claim.Wakeups;
import io.queuety.internal.completion.Completion;
import io.queuety.internal.handler.Handlers;
import io.queuety.internal.handler.JobListener;
import io.queuety.internal.handler.Payloads;
import io.queuety.internal.handler.Telemetry;
import io.queuety.internal.jobs.DefaultJobRepository;
import io.queuety.internal.jobs.DefaultTemplate;
import io.queuety.internal.jobs.Explainer;
import io.queuety.internal.jobs.JobLimitsCheck;
import io.queuety.internal.jobs.RequestChecker;
import io.queuety.internal.limiter.DefaultRateLimiter;
import io.queuety.internal.limiter.Permits;
import io.queuety.internal.limiter.UnknownNames;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.store.Store;
import io.queuety.internal.usage.LimitInspector;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.util.function.SingletonSupplier;

/** Wires Queuety. An application's own template, rate limiter or job repository replaces Queuety's. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "queuety.enabled", matchIfMissing = true)
@Import({
    HandlersConfiguration.class,
    StoreConfiguration.class,
    LimitsConfiguration.class,
    MaintenanceConfiguration.class,
    WorkerConfiguration.class
})
public final class QueuetyAutoConfiguration {

    QueuetyAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    QueuetyTemplate queuetyTemplate(
            Store store,
            Handlers handlers,
            LimitRegistry registry,
            Payloads payloads,
            Wakeups wakeups,
            Telemetry telemetry,
            QueuetyRateLimiter rateLimiter) {
        return new DefaultTemplate(
                store.dispatches(),
                handlers,
                new RequestChecker(handlers, registry, new JobLimitsCheck(store.aside(), handlers, registry), payloads),
                wakeups,
                telemetry,
                rateLimiter);
    }

    @Bean
    @ConditionalOnMissingBean
    QueuetyRateLimiter queuetyRateLimiter(
            Store store,
            Handlers handlers,
            LimitRegistry registry,
            LimitInspector inspector,
            Permits permits,
            UnknownNames unknown,
            Wakeups wakeups) {
        return new DefaultRateLimiter(store, handlers, registry, inspector, permits, unknown, wakeups);
    }

    @Bean
    @ConditionalOnMissingBean
    QueuetyJobRepository queuetyJobRepository(
            Store store, LimitInspector inspector, Completion completion, Wakeups wakeups) {
        return new DefaultJobRepository(store.jobs(), new Explainer(store, inspector), completion, wakeups);
    }

    @Bean
    Telemetry queuetyTelemetry(ObjectProvider<ObservationRegistry> registry, ObjectProvider<JobListener> listeners) {
        return new Telemetry(
                SingletonSupplier.of(() -> registry.getIfUnique(() -> ObservationRegistry.NOOP))::obtain,
                SingletonSupplier.of(() -> listeners.orderedStream().toList())::obtain);
    }
}
