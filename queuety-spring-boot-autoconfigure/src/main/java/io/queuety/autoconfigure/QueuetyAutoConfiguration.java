package io.queuety.autoconfigure;

import io.micrometer.observation.ObservationRegistry;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyRateLimiter;
import io.queuety.QueuetyTemplate;
import io.queuety.internal.admission.Catalogs;
import io.queuety.internal.admission.Declarations;
import io.queuety.internal.admission.DefaultRateLimiter;
import io.queuety.internal.admission.Engine;
import io.queuety.internal.admission.HeldClaims;
import io.queuety.internal.admission.Lease;
import io.queuety.internal.admission.Permits;
import io.queuety.internal.admission.Tallies;
import io.queuety.internal.admission.Wakeups;
import io.queuety.internal.handler.Handlers;
import io.queuety.internal.handler.JobListener;
import io.queuety.internal.handler.Payloads;
import io.queuety.internal.handler.Telemetry;
import io.queuety.internal.jobs.DefaultJobRepository;
import io.queuety.internal.jobs.DefaultTemplate;
import io.queuety.internal.store.Store;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.JacksonModule;

/** Wires Queuety. An application's own template, rate limiter or job repository replaces Queuety's. */
@AutoConfiguration
@ConditionalOnBooleanProperty(name = "queuety.enabled", matchIfMissing = true)
@Import({HandlersConfiguration.class, StoreConfiguration.class, WorkerConfiguration.class})
public final class QueuetyAutoConfiguration {

    QueuetyAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    QueuetyTemplate queuetyTemplate(
            Engine engine, Payloads payloads, Wakeups wakeups, Telemetry telemetry, QueuetyRateLimiter rateLimiter) {
        return new DefaultTemplate(engine, payloads, wakeups, telemetry, rateLimiter);
    }

    @Bean
    @ConditionalOnMissingBean
    QueuetyRateLimiter queuetyRateLimiter(Engine engine, Permits permits, Wakeups wakeups) {
        return new DefaultRateLimiter(engine, permits, wakeups);
    }

    @Bean
    @ConditionalOnMissingBean
    QueuetyJobRepository queuetyJobRepository(Engine engine, Wakeups wakeups) {
        return new DefaultJobRepository(engine, wakeups);
    }

    @Bean
    Catalogs queuetyCatalogs(Store store) {
        return new Catalogs(store);
    }

    @Bean
    Engine queuetyEngine(Store store, Catalogs catalogs, Handlers handlers, QueuetyProperties properties) {
        Lease lease = new Lease(store, properties.getWorker().getLease());
        return new Engine(store, catalogs, new Tallies(), lease, new HeldClaims(store, lease), handlers);
    }

    @Bean
    Declarations queuetyDeclarations(Engine engine) {
        return new Declarations(engine);
    }

    @Bean
    Wakeups queuetyWakeups(Store store) {
        return new Wakeups(store.signals());
    }

    @Bean
    Permits queuetyPermits(Engine engine, Declarations declarations, Wakeups wakeups) {
        return new Permits(engine, declarations, wakeups);
    }

    @Bean
    Payloads queuetyPayloads(ObjectProvider<JacksonModule> modules) {
        return new Payloads(modules.orderedStream().toList());
    }

    @Bean
    Telemetry queuetyTelemetry(ObjectProvider<ObservationRegistry> registry, ObjectProvider<JobListener> listeners) {
        return new Telemetry(
                SingletonSupplier.of(() -> registry.getIfUnique(() -> ObservationRegistry.NOOP))::obtain,
                SingletonSupplier.of(() -> listeners.orderedStream().toList())::obtain);
    }
}
