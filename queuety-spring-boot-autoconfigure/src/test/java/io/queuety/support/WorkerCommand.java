package io.queuety.support;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** How to start a {@link WorkerJvm}. One command can start any number of them. */
public final class WorkerCommand {

    private final Class<?> configuration;
    private final List<String> prefix = new ArrayList<>();
    private final Map<String, String> properties = new LinkedHashMap<>();
    private final Map<String, String> environment = new LinkedHashMap<>();
    private final List<String> jvmOptions =
            new ArrayList<>(List.of("-Xmx128m", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-XX:-UsePerfData"));

    WorkerCommand(Class<?> configuration, String url) {
        this.configuration = configuration;
        properties.put("spring.datasource.url", url);
        environment.put("CLASSPATH", System.getProperty("java.class.path"));
        // Under faketime, the journal's clock must stay the one that all processes share.
        environment.put("FAKETIME_DONT_FAKE_MONOTONIC", "1");
    }

    /** Sets properties, each written {@code name=value}. A later value replaces an earlier one. */
    public WorkerCommand properties(String... pairs) {
        for (String pair : pairs) {
            String[] parts = pair.split("=", 2);
            properties.put(parts[0], parts[1]);
        }
        return this;
    }

    /** Gives the application a {@link Journal} bean that writes to this journal. */
    public WorkerCommand journal(Journal journal) {
        return properties(journal.property());
    }

    /** Adds options, which override the defaults: a heap of 128 MB, and only the quick compiler. */
    public WorkerCommand jvmOptions(String... options) {
        jvmOptions.addAll(List.of(options));
        return this;
    }

    public WorkerCommand environment(String name, String value) {
        environment.put(name, value);
        return this;
    }

    /** Runs the JVM under another program, such as {@code faketime -f +5m}. */
    public WorkerCommand prefix(String... words) {
        prefix.addAll(List.of(words));
        return this;
    }

    /** Starts a JVM, and waits until its application is ready. */
    public WorkerJvm start() {
        return launch().awaitReady();
    }

    /** Starts a JVM without waiting for it. */
    public WorkerJvm launch() {
        List<String> command = new ArrayList<>(prefix);
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(jvmOptions);
        command.add(WorkerMain.class.getName());
        command.add(configuration.getName());
        properties.forEach((name, value) -> command.add("--" + name + "=" + value));
        try {
            Path directory = Files.createDirectories(Path.of("target", "workers"));
            Path output = Files.createTempFile(directory, configuration.getSimpleName() + "-", ".log");
            ProcessBuilder builder =
                    new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(output.toFile());
            builder.environment().putAll(environment);
            return new WorkerJvm(builder.start(), output.toAbsolutePath());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
