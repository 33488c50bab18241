package io.queuety.autoconfigure;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.internal.handler.Handlers;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicReference;
import org.assertj.core.api.AbstractStringAssert;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.boot.env.PropertiesPropertySourceLoader;
import org.springframework.boot.env.PropertySourceLoader;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.env.SystemEnvironmentPropertySource;
import org.springframework.core.io.ByteArrayResource;

/** Starts the handlers and properties alone, without a database, from settings written as a user writes them. */
record SettingsRunner(ApplicationContextRunner runner) {

    static SettingsRunner with(Class<?>... beans) {
        return new SettingsRunner(new ApplicationContextRunner()
                .withUserConfiguration(HandlersConfiguration.class)
                .withUserConfiguration(beans));
    }

    SettingsRunner properties(String... lines) {
        return file(new PropertiesPropertySourceLoader(), "application.properties", String.join("\n", lines));
    }

    SettingsRunner yaml(String text) {
        return file(new YamlPropertySourceLoader(), "application.yml", text);
    }

    SettingsRunner variables(String... assignments) {
        Map<String, Object> variables = new LinkedHashMap<>();
        for (String assignment : assignments) {
            variables.put(assignment.split("=", 2)[0], assignment.split("=", 2)[1]);
        }
        String name = StandardEnvironment.SYSTEM_ENVIRONMENT_PROPERTY_SOURCE_NAME;
        return new SettingsRunner(runner.withInitializer(context -> context.getEnvironment()
                .getPropertySources()
                .replace(name, new SystemEnvironmentPropertySource(name, variables))));
    }

    private SettingsRunner file(PropertySourceLoader loader, String name, String text) {
        return new SettingsRunner(runner.withInitializer(context -> {
            try {
                loader.load(name, new ByteArrayResource(text.getBytes(UTF_8), name))
                        .forEach(context.getEnvironment().getPropertySources()::addLast);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }));
    }

    Handlers handlers() {
        return bean(Handlers.class);
    }

    <T> T bean(Class<T> type) {
        AtomicReference<T> bean = new AtomicReference<>();
        runner.run(context ->
                bean.set(assertThat(context).hasNotFailed().getBean(type).actual()));
        return bean.get();
    }

    /** Asserts that start-up stops, and goes on with what the failure analyzer tells the user. */
    AbstractStringAssert<?> assertRefusal() {
        FailureAnalysis analysis = new InvalidSettingsFailureAnalyzer().analyze(failure());
        assertThat(analysis).as("the analysis of the failure").isNotNull();
        return assertThat(analysis.getDescription() + " " + analysis.getAction());
    }

    Throwable failure() {
        AtomicReference<Throwable> failure = new AtomicReference<>();
        runner.run(context -> failure.set(assertThat(context).getFailure().actual()));
        return failure.get();
    }
}
