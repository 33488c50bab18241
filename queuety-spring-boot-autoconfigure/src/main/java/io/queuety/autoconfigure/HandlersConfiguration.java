package io.queuety.autoconfigure;

import io.queuety.internal.handler.ScannedHandlers;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.ConfigurableEnvironment;

/** Wires the properties and the application's handlers. */
@Configuration(proxyBeanMethods = false)
@EnableConfigurationProperties
class HandlersConfiguration {

    @Bean
    QueuetyProperties queuetyProperties() {
        return new QueuetyProperties();
    }

    // Declared by its class, which is how Spring Boot knows to leave it out of lazy initialization.
    @Bean
    ScannedHandlers queuetyHandlers(
            ConfigurableListableBeanFactory beans, ConfigurableEnvironment environment, QueuetyProperties properties) {
        return new ScannedHandlers(
                beans,
                environment::resolveRequiredPlaceholders,
                new EnvironmentOptions(environment, properties.getDefaults()));
    }
}
