package io.queuety.actuate;

import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.queuety.autoconfigure.QueuetyActuatorAutoConfiguration;
import io.queuety.autoconfigure.QueuetyAutoConfiguration;
import io.queuety.autoconfigure.QueuetyGaugesAutoConfiguration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;

class WiringTests {

    private final ApplicationContextRunner runner = new ApplicationContextRunner()
            .withConfiguration(AutoConfigurations.of(
                    DataSourceAutoConfiguration.class,
                    QueuetyAutoConfiguration.class,
                    QueuetyActuatorAutoConfiguration.class,
                    QueuetyGaugesAutoConfiguration.class))
            .withPropertyValues("queuety.worker.enabled=false");

    @Test
    void withoutARegistryOrAWebServerThereIsOnlyHealth() {
        runner.run(context -> assertThat(context)
                .hasSingleBean(QueuetyHealthIndicator.class)
                .doesNotHaveBean(JobMeters.class)
                .doesNotHaveBean(GaugeRefresher.class)
                .doesNotHaveBean(QueuetyEndpoint.class));
    }

    @Test
    void metersNeedNoActuator() {
        runner.withBean(SimpleMeterRegistry.class)
                .withClassLoader(
                        new FilteredClassLoader("org.springframework.boot.health", "org.springframework.boot.actuate"))
                .run(context -> assertThat(context)
                        .hasSingleBean(JobMeters.class)
                        .hasSingleBean(GaugeRefresher.class)
                        .doesNotHaveBean("queuetyHealthIndicator"));
    }

    @Test
    void healthCanBeTurnedOffOrReplaced() {
        runner.withPropertyValues("management.health.queuety.enabled=false")
                .run(context -> assertThat(context).doesNotHaveBean(HealthIndicator.class));
        runner.withBean(
                        "queuetyHealthIndicator",
                        HealthIndicator.class,
                        () -> () -> Health.up().build())
                .run(context -> assertThat(context).doesNotHaveBean(QueuetyHealthIndicator.class));
    }

    @Test
    void nothingIsLeftWhenQueuetyIsOff() {
        runner.withBean(SimpleMeterRegistry.class)
                .withPropertyValues("queuety.enabled=false")
                .run(context ->
                        assertThat(context.getBeanDefinitionNames()).noneMatch(name -> name.contains("queuety")));
    }
}
