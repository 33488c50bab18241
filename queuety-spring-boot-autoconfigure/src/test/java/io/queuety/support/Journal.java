package io.queuety.support;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.queuety.JobContext;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * What handlers really did, recorded apart from Queuety and its database. Each process appends to a file of its own
 * without a buffer, so what it recorded survives {@code kill -9}.
 */
public final class Journal {

    static final String PROPERTY = "journal.directory";

    private static final long PID = ProcessHandle.current().pid();

    private final Path directory;

    private Journal(Path directory) {
        this.directory = directory;
    }

    /** Creates an empty journal under {@code target/journals}. */
    public static Journal create() {
        try {
            Path parent = Files.createDirectories(Path.of("target", "journals"));
            return new Journal(Files.createTempDirectory(parent, "journal-").toAbsolutePath());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Journal in(String directory) {
        return new Journal(Path.of(directory));
    }

    /** Returns the property that gives a {@link LeanApplication} this journal as a bean. */
    public String property() {
        return PROPERTY + "=" + directory;
    }

    /** Records that something happens now in a job, at a cost of 1. */
    public Fact record(String kind, JobContext job) {
        return record(kind, job, 1);
    }

    /** Records that something happens now in a job. */
    public Fact record(String kind, JobContext job, long cost) {
        return append(new Fact(
                System.nanoTime(), PID, kind, job.id(), job.attempt(), job.key().orElse(""), cost));
    }

    /** Records that something happens now outside any job. */
    public Fact record(String kind, String key) {
        return append(new Fact(System.nanoTime(), PID, kind, 0, 0, key, 1));
    }

    /** Returns the facts of these kinds from all processes, oldest first. */
    public List<Fact> facts(String... kinds) {
        List<String> wanted = List.of(kinds);
        return all().stream().filter(fact -> wanted.contains(fact.kind())).toList();
    }

    /** Returns the facts from all processes, oldest first. */
    public List<Fact> all() {
        try (Stream<Path> files = Files.list(directory)) {
            return files.flatMap(Journal::wholeLines)
                    .map(Fact::fromLine)
                    .sorted(Comparator.comparingLong(Fact::nanos))
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private Fact append(Fact fact) {
        // Not a channel, which would refuse to write for an interrupted handler.
        try (OutputStream file =
                new FileOutputStream(directory.resolve(PID + ".txt").toFile(), true)) {
            file.write(fact.toLine().getBytes(US_ASCII));
            return fact;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private static Stream<String> wholeLines(Path file) {
        try {
            String text = Files.readString(file, US_ASCII);
            return text.substring(0, text.lastIndexOf('\n') + 1).lines();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
