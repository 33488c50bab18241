package io.queuety.faults;

import io.queuety.support.TestDatabase;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The programs, apart from Java, that faults are made with. */
final class Programs {

    private Programs() {}

    /** Returns a program's path, or skips the test. Debian keeps servers in /usr/sbin, off a user's PATH. */
    static String require(String name) {
        Optional<Path> program = Stream.concat(
                        Stream.of(System.getenv("PATH").split(File.pathSeparator)), Stream.of("/usr/sbin"))
                .map(directory -> Path.of(directory, name))
                .filter(Files::isExecutable)
                .findFirst();
        TestDatabase.require(program.isPresent(), "No " + name + ": install it.");
        return program.orElseThrow().toString();
    }

    /** Runs a command to its end, and returns what it printed. */
    static String run(String... command) {
        try {
            // A file, not a pipe: a server that the command leaves running would hold a pipe open.
            Path output = Files.createTempFile("queuety-", ".out");
            Process process = new ProcessBuilder(command)
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            int exitCode = process.onExit().join().exitValue();
            String printed = Files.readString(output).strip();
            Files.delete(output);
            if (exitCode != 0) {
                throw new AssertionError(List.of(command) + " ended with " + exitCode + ":\n" + printed);
            }
            return printed;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Below the ephemeral range, where an outgoing connection could take the port while its server is down. */
    static int freePort() {
        return freePorts(1);
    }

    /** Returns the first of so many free ports in a row. */
    static int freePorts(int count) {
        return new Random()
                .ints(100, 20_000, 30_000)
                .filter(first -> IntStream.range(first, first + count).allMatch(Programs::isFree))
                .findFirst()
                .orElseThrow();
    }

    private static boolean isFree(int port) {
        try (ServerSocket socket = new ServerSocket(port, 1, InetAddress.getLoopbackAddress())) {
            return socket.isBound();
        } catch (IOException taken) {
            return false;
        }
    }

    /** Creates a directory outside the build, where a server that gives up root's rights can still reach it. */
    static Path temporaryDirectory() {
        try {
            return Files.createTempDirectory("queuety-");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
