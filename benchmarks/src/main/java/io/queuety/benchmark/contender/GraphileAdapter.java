package io.queuety.benchmark.contender;

import com.zaxxer.hikari.HikariDataSource;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.io.Writer;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;

/** Graphile Worker, in a Node.js process that lives as long as this JVM, so that its code stays compiled too. */
final class GraphileAdapter implements Adapter {

    private static final String PACKAGE = "graphile-worker@0.17.3";
    private static final Path DIRECTORY = Path.of("benchmarks", "target", "graphile");

    private static final String ADD_JOBS = """
            SELECT count(*) FROM graphile_worker.add_jobs(ARRAY(
                SELECT ROW('job', to_json(n), NULL, NULL, NULL, NULL, NULL, NULL)::graphile_worker.job_spec
                FROM generate_series(?::bigint, ?::bigint) n))""";

    /** Whether each command has been carried out, or the process has ended instead. */
    private final BlockingQueue<Boolean> answers = new LinkedBlockingQueue<>();

    private volatile Probe probe = new Probe(Workload.NO_OP.runs());
    private @Nullable Writer commands;

    @Override
    public Tables tables() {
        // It deletes a job that is done.
        return new Tables(
                "graphile_worker._private_jobs",
                "SELECT -count(*) FROM graphile_worker._private_jobs",
                "SELECT id FROM graphile_worker._private_jobs ORDER BY id DESC LIMIT 1");
    }

    @Override
    public void install(HikariDataSource pool) throws IOException, InterruptedException {
        Files.createDirectories(DIRECTORY);
        try (InputStream script = new ClassPathResource("graphile/worker.js").getInputStream()) {
            Files.copy(script, DIRECTORY.resolve("worker.js"), StandardCopyOption.REPLACE_EXISTING);
        }
        if (launch(
                                "npm",
                                "install",
                                "--prefix",
                                ".",
                                "--silent",
                                "--no-audit",
                                "--no-fund",
                                "--ignore-scripts",
                                PACKAGE)
                        .waitFor()
                != 0) {
            throw new IllegalStateException("npm could not install " + PACKAGE + ".");
        }
        send("install " + url(pool));
    }

    @Override
    public Dispatcher dispatcher(HikariDataSource pool, Workload workload) {
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        return new Dispatcher() {
            @Override
            public void dispatch(long payload) {
                dispatchAll(payload, 1);
            }

            @Override
            public void dispatchAll(long first, int count) {
                jdbc.queryForList(ADD_JOBS, first, first + count - 1);
            }
        };
    }

    @Override
    public AutoCloseable worker(HikariDataSource pool, Workload workload, Probe probe, Runnable ready)
            throws IOException, InterruptedException {
        this.probe = probe;
        ready.run();
        send("start " + url(pool));
        return () -> send("stop");
    }

    private void send(String command) throws IOException, InterruptedException {
        if (commands == null) {
            Process node = launch("node", "worker.js");
            commands = node.outputWriter(StandardCharsets.UTF_8);
            new Thread(() -> read(node), "graphile").start();
        }
        commands.write(command + "\n");
        commands.flush();
        if (!answers.take()) {
            throw new IllegalStateException("Graphile Worker's process has ended.");
        }
    }

    private void read(Process node) {
        try (BufferedReader lines = node.inputReader(StandardCharsets.UTF_8)) {
            lines.lines().map(line -> line.split(" ", -1)).forEach(words -> {
                if (words.length == 1) {
                    answers.add(true);
                } else {
                    probe.report(Long.parseLong(words[0]), Long.parseLong(words[1]));
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            answers.add(false);
        }
    }

    private static Process launch(String... command) throws IOException {
        return new ProcessBuilder(command)
                .directory(DIRECTORY.toFile())
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    private static String url(HikariDataSource pool) {
        return pool.getJdbcUrl().substring("jdbc:".length());
    }
}
