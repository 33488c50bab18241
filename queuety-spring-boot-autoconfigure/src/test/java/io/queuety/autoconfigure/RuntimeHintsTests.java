package io.queuety.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.reflection;
import static org.springframework.aot.hint.predicate.RuntimeHintsPredicates.resource;

import io.queuety.JobContext;
import io.queuety.JobHandler;
import io.queuety.QueuetyHandler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aot.generate.DefaultGenerationContext;
import org.springframework.aot.generate.InMemoryGeneratedFiles;
import org.springframework.aot.generate.NameGenerator;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.aot.ApplicationContextAotGenerator;
import org.springframework.javapoet.ClassName;

/** The hints that Spring's AOT processing collects from an application with Queuety. It needs no database. */
class RuntimeHintsTests {

    private static RuntimeHints hints;

    record Line(String value) {}

    record Invoice(List<Line> value) {}

    record Report(String value) {}

    record Email(String value) {}

    record Unused(String value) {}

    @QueuetyHandler("bill")
    static class Bill implements JobHandler<Invoice> {
        @Override
        public void handle(Invoice invoice, JobContext job) {}
    }

    static class Office {
        @QueuetyHandler("render")
        void render(List<Report> reports) {}

        void ignore(Unused unused) {}

        @Bean
        @QueuetyHandler("send")
        JobHandler<Email> send() {
            return (email, job) -> {};
        }
    }

    @BeforeAll
    static void process() {
        DefaultGenerationContext generation = new DefaultGenerationContext(
                new NameGenerator(ClassName.get(RuntimeHintsTests.class)), new InMemoryGeneratedFiles());
        try (AnnotationConfigApplicationContext context = new AnnotationConfigApplicationContext()) {
            context.register(Bill.class, Office.class, QueuetyAutoConfiguration.class);
            new ApplicationContextAotGenerator().processAheadOfTime(context, generation);
        }
        hints = generation.getRuntimeHints();
    }

    @Test
    void handlersCanBeInvoked() {
        assertThat(reflection().onMethodInvocation(JobHandler.class, "handle")).accepts(hints);
        assertThat(reflection().onMethodInvocation(Office.class, "render")).accepts(hints);
        assertThat(reflection().onMethodInvocation(Office.class, "ignore")).rejects(hints);
    }

    @ParameterizedTest
    @ValueSource(classes = {Invoice.class, Line.class, Report.class, Email.class})
    void payloadsCanBeReadAndWritten(Class<?> payload) {
        assertThat(reflection().onConstructorInvocation(payload.getDeclaredConstructors()[0]))
                .accepts(hints);
        assertThat(reflection().onMethodInvocation(payload, "value")).accepts(hints);
    }

    @Test
    void otherTypesAreLeftOut() {
        assertThat(reflection().onType(Unused.class)).rejects(hints);
    }

    @Test
    void everyMigrationIsIncluded() throws IOException {
        Path resources = Path.of("src/main/resources");
        try (Stream<Path> files = Files.walk(resources.resolve("io/queuety/schema"))) {
            assertThat(files.filter(Files::isRegularFile))
                    .map(file -> resources.toUri().relativize(file.toUri()).getPath())
                    .isNotEmpty()
                    .allMatch(name -> resource().forResource(name).test(hints));
        }
    }
}
