package io.queuety.benchmark.database;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.FileSystemUtils;

/** A server that scripts/database runs for one benchmark, and that leaves nothing behind. */
public final class ScratchServer implements AutoCloseable {

    private final Server kind;
    private final Path directory;
    private final Thread removal = new Thread(this::remove);
    private final String url;
    private final JdbcTemplate jdbc;

    public ScratchServer(Server kind, Path parent) throws IOException {
        this.kind = kind;
        directory = Files.createTempDirectory(parent, "queuety-benchmark-");
        Runtime.getRuntime().addShutdownHook(removal);
        url = script("start", kind.toString(), directory.toString(), Integer.toString(freePort()));
        jdbc = new JdbcTemplate(new DriverManagerDataSource(url));
        if (kind == Server.POSTGRESQL) {
            // A role of their own keeps the contenders' statements apart from those that watch them.
            jdbc.execute("CREATE ROLE contender SUPERUSER LOGIN");
        }
    }

    public Database create(String name) {
        jdbc.execute("CREATE DATABASE " + name);
        return new Database(kind, url.replaceFirst("(//[^/]+/)[^?]*", "$1" + name));
    }

    /** Returns the server's name and version. */
    public String version() {
        String version = jdbc.queryForObject(
                kind == Server.POSTGRESQL ? "SHOW server_version" : "SELECT version()", String.class);
        return kind.title() + " " + requireNonNull(version).replaceFirst("[ -].*", "");
    }

    @Override
    public void close() {
        Runtime.getRuntime().removeShutdownHook(removal);
        remove();
    }

    private void remove() {
        try {
            script("kill", directory.toString());
            FileSystemUtils.deleteRecursively(directory);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static String script(String... arguments) throws IOException {
        List<String> command = Stream.concat(Stream.of("scripts/database"), Stream.of(arguments))
                .toList();
        Process process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), UTF_8).strip();
        if (process.onExit().join().exitValue() != 0) {
            throw new IOException(
                    "'" + String.join(" ", command) + "' failed. Install the server, name its installation"
                            + " in POSTGRESQL_HOME or MYSQL_HOME, or leave its cases out with --cases.");
        }
        return output;
    }

    private static int freePort() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getLocalPort();
        }
    }
}
