package io.queuety.host;

import io.queuety.JobHandler;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyTemplate;
import java.util.List;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.annotation.Bean;

/** The application of {@link AheadOfTimeTests}. Spring Boot finds no generated code for a nested main class. */
@EnableAutoConfiguration
public class Shop {

    record Line(String item) {}

    public static void main(String[] arguments) {
        SpringApplication.run(Shop.class, arguments);
    }

    @Bean
    ApplicationRunner order(QueuetyTemplate queuety) {
        return arguments -> {
            queuety.dispatch("pack", List.of(new Line("tea")));
            queuety.dispatch("ship", new Line("cups"));
        };
    }

    @Bean
    @QueuetyHandler("pack")
    JobHandler<List<Line>> pack() {
        return (lines, job) -> System.out.println("Packed " + lines.get(0).item());
    }

    @QueuetyHandler("ship")
    void ship(Line line) {
        System.out.println("Shipped " + line.item());
    }
}
