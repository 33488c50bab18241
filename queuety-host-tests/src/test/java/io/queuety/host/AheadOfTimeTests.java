package io.queuety.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.tools.ToolProvider;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplicationAotProcessor;
import org.springframework.context.aot.AbstractAotProcessor.Settings;

/** Processes an application as Spring Boot's build plugins do, and runs the generated code in a JVM of its own. */
class AheadOfTimeTests {

    @TempDir
    Path build;

    @Test
    void theProcessedApplicationMigratesRunsItsJobsAndEnds() throws Exception {
        try (ScratchDatabase database = TestDatabase.POSTGRESQL.create()) {
            String url = "--spring.datasource.url=" + database.url();
            String classPath = build.resolve("classes") + File.pathSeparator + System.getProperty("java.class.path");
            generate(url);
            compile(classPath);

            Path console = build.resolve("console.txt");
            ProcessBuilder java = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-XX:TieredStopAtLevel=1",
                            "-Dspring.aot.enabled=true",
                            Shop.class.getName(),
                            url,
                            "--logging.level.io.queuety=info",
                            "--queuety.worker.once=true")
                    .redirectErrorStream(true)
                    .redirectOutput(console.toFile());
            java.environment().put("CLASSPATH", classPath);
            Process shop = java.start();
            try {
                assertThat(shop.onExit()).succeedsWithin(Host.PATIENCE.multipliedBy(3));
                assertThat(console).content().contains("Starting AOT-processed", "Packed tea", "Shipped cups");
                assertThat(shop.exitValue()).isZero();
            } finally {
                shop.destroyForcibly();
            }
        }
    }

    private void generate(String... arguments) {
        Settings settings = Settings.builder()
                .sourceOutput(build.resolve("sources"))
                .resourceOutput(build.resolve("classes"))
                .classOutput(build.resolve("classes"))
                .groupId("io.queuety")
                .artifactId("shop")
                .build();
        new SpringApplicationAotProcessor(Shop.class, settings, arguments).process();
    }

    private void compile(String classPath) throws IOException {
        try (Stream<Path> files = Files.walk(build.resolve("sources"))) {
            String[] arguments = Stream.concat(
                            Stream.of(
                                    "-proc:none",
                                    "-cp",
                                    classPath,
                                    "-d",
                                    build.resolve("classes").toString()),
                            files.filter(Files::isRegularFile).map(Path::toString))
                    .toArray(String[]::new);
            assertThat(ToolProvider.getSystemJavaCompiler().run(null, null, null, arguments))
                    .isZero();
        }
    }
}
