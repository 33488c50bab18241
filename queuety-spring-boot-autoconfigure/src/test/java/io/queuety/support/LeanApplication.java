package io.queuety.support;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/**
 * An application with a pool, transactions, a {@code JdbcTemplate} and Queuety, and nothing else, so that it starts
 * quickly. Its auto-configurations are listed in the {@code META-INF/spring} file that has this class's name.
 * Properties are written {@code name=value}.
 */
@ImportAutoConfiguration
public final class LeanApplication {

    private LeanApplication() {}

    /** Starts an application in this JVM that has no handlers and no worker. */
    public static ConfigurableApplicationContext client(String url, String... properties) {
        List<String> all = new ArrayList<>(List.of("queuety.worker.enabled=false"));
        all.addAll(List.of(properties));
        return start(LeanApplication.class, url, all.toArray(String[]::new));
    }

    /** Starts an application in this JVM with the beans of a configuration class. */
    public static ConfigurableApplicationContext start(Class<?> configuration, String url, String... properties) {
        return builder(configuration)
                .registerShutdownHook(false)
                .properties("spring.datasource.url=" + url)
                .run(Stream.of(properties).map(property -> "--" + property).toArray(String[]::new));
    }

    static SpringApplicationBuilder builder(Class<?> configuration) {
        return new SpringApplicationBuilder(configuration, LeanApplication.class)
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .logStartupInfo(false)
                // Several applications share one server, whose connections are few.
                .properties("spring.datasource.hikari.minimum-idle=2");
    }

    @Bean
    @ConditionalOnProperty(Journal.PROPERTY)
    static Journal journal(@Value("${" + Journal.PROPERTY + "}") String directory) {
        return Journal.in(directory);
    }
}
