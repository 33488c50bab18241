package io.queuety.upgrade;

import io.queuety.QueuetyTemplate;
import java.io.File;
import java.net.URI;
import java.nio.file.Path;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Where a JVM has Queuety from. */
final class ClassPaths {

    private ClassPaths() {}

    /** Returns the jar or directory that this JVM has Queuety from. */
    static Path queuety() {
        return Path.of(URI.create(QueuetyTemplate.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toString()));
    }

    /** Returns this JVM's class path with another jar in Queuety's place, so without the current migrations. */
    static String withQueuety(Path jar) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).equals(queuety()) ? jar.toString() : entry)
                .collect(Collectors.joining(File.pathSeparator));
    }
}
