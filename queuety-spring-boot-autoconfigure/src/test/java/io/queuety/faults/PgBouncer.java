package io.queuety.faults;

import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.springframework.util.FileSystemUtils;

/** PgBouncer in transaction mode before one database, with fewer server connections than it has clients. */
final class PgBouncer implements AutoCloseable {

    static final int SERVER_CONNECTIONS = 8;

    private static final String SETTINGS = """
            [databases]
            %s = host=%s port=%d user=%s %s
            [pgbouncer]
            listen_addr = 127.0.0.1
            listen_port = %d
            unix_socket_dir =
            auth_type = any
            pool_mode = transaction
            default_pool_size = %d
            ; Each transaction gets another server connection, so whatever relies on a session shows.
            server_round_robin = 1
            ignore_startup_parameters = extra_float_digits
            """;

    private final Address address;
    private final Path directory;
    private final Process process;

    PgBouncer(Address server) throws IOException {
        List<String> command = new ArrayList<>(List.of(Programs.require("pgbouncer")));
        // PgBouncer refuses to run as root.
        if (System.getProperty("user.name").equals("root")) {
            command.add("--user=nobody");
        }
        address = server.onLoopback(Programs.freePort()).with("prepareThreshold=0");
        directory = Programs.temporaryDirectory();
        String settings = SETTINGS.formatted(
                server.database(),
                server.host(),
                server.port(),
                server.parameter("user").orElseThrow(),
                server.parameter("password").map("password="::concat).orElse(""),
                address.port(),
                SERVER_CONNECTIONS);
        command.add(
                Files.writeString(directory.resolve("pgbouncer.ini"), settings).toString());
        Path log = directory.resolve("log");
        process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        await().atMost(Duration.ofMinutes(1))
                .until(() -> !process.isAlive() || Files.readString(log).contains("process up"));
        if (!process.isAlive()) {
            throw new AssertionError("PgBouncer did not start:\n" + Files.readString(log));
        }
    }

    Address address() {
        return address;
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        FileSystemUtils.deleteRecursively(directory.toFile());
    }
}
