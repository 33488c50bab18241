package io.queuety.faults;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Keeps one worker's handlers running until a test lets them end. It is a file, so it works without the database. */
record Gate(Path file) {

    void open() {
        try {
            Files.writeString(file, "");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Waits until the gate is open, and ignores interrupts. */
    void pass() {
        while (!Files.exists(file)) {
            Thread.interrupted();
            LockSupport.parkNanos(Duration.ofMillis(50).toNanos());
        }
    }
}
