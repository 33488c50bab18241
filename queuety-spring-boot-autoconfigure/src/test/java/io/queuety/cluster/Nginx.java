package io.queuety.cluster;

import static io.queuety.cluster.Cluster.await;

import io.queuety.support.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.stream.Stream;

/** A provider on loopback that smooths its traffic with a leaky bucket, and so refuses bursts within its rate. */
final class Nginx implements AutoCloseable {

    private static final String CONFIGURATION = """
            daemon off;
            master_process off;
            pid nginx.pid;
            error_log stderr;
            events {}
            http {
                access_log off;
                client_body_temp_path temp;
                fastcgi_temp_path temp;
                proxy_temp_path temp;
                scgi_temp_path temp;
                uwsgi_temp_path temp;
                limit_req_zone $uri zone=calls:1m rate=%dr/s;
                limit_req_status 429;
                server {
                    listen 127.0.0.1:%d;
                    location / {
                        limit_req zone=calls burst=2 nodelay;
                        # Not "return", which answers before limit_req is asked.
                        empty_gif;
                    }
                }
            }
            """;

    /** The shell's input closes however this JVM ends, so no server is left behind. */
    private static final String RUN_UNTIL_INPUT_CLOSES = "\"$0\" -p \"$PWD\" -c nginx.conf & read -r _; kill $!; wait";

    private final int port;
    private final Process shell;

    /** Starts a server on which each path has this rate, and a burst of 2. */
    Nginx(int callsPerSecond) throws IOException {
        Optional<Path> program = Stream.of(
                        (System.getenv("PATH") + File.pathSeparator + "/usr/sbin").split(File.pathSeparator))
                .map(directory -> Path.of(directory, "nginx"))
                .filter(Files::isExecutable)
                .findFirst();
        TestDatabase.require(program.isPresent(), "No nginx: install it, and put it on the PATH.");
        try (ServerSocket free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        Path directory = Files.createTempDirectory(Path.of("target"), "nginx-");
        Files.writeString(directory.resolve("nginx.conf"), CONFIGURATION.formatted(callsPerSecond, port));
        shell = new ProcessBuilder(
                        "sh",
                        "-c",
                        RUN_UNTIL_INPUT_CLOSES,
                        program.orElseThrow().toString())
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .redirectOutput(directory.resolve("nginx.log").toFile())
                .start();
        // It writes this file once it listens.
        await("nginx in " + directory).until(() -> Files.exists(directory.resolve("nginx.pid")));
    }

    URI uri(String path) {
        return URI.create("http://127.0.0.1:" + port + path);
    }

    @Override
    public void close() throws IOException {
        shell.getOutputStream().close();
        shell.onExit().join();
    }
}
