package io.queuety.stored;

import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.flywaydb.core.Flyway;

/** The rows that one schema version's code left in one database, and the checksum of that version's migration. */
record DataSet(int version, TestDatabase server) {

    /** Stands in the SQL for the instant of writing, so that no window or lease depends on today's date. */
    static final String WRITTEN = "${written}";

    private static final Path MIGRATIONS = Path.of("src/main/resources/io/queuety/schema");
    private static final Path DATA_SETS = Path.of("src/test/resources/io/queuety/stored");

    /** Returns one for each migration that there is, whether or not it has been written. */
    static List<DataSet> all() {
        return Stream.of(TestDatabase.values())
                .flatMap(server -> migrationsOf(server).stream().map(file -> new DataSet(versionOf(file), server)))
                .toList();
    }

    static long micros(Instant instant) {
        return ChronoUnit.MICROS.between(Instant.EPOCH, instant);
    }

    Path rows() {
        return DATA_SETS.resolve("V" + version).resolve(directoryOf(server) + ".sql");
    }

    Path migration() {
        return migrationsOf(server).stream()
                .filter(file -> versionOf(file) == version)
                .findFirst()
                .orElseThrow();
    }

    Path checksums() {
        return rows().resolveSibling("migrations.sha256");
    }

    /** Returns the line of {@link #checksums()} for the migration as it is now, in the format of sha256sum. */
    String checksum() throws IOException, NoSuchAlgorithmException {
        byte[] digest = MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(migration()));
        return HexFormat.of().formatHex(digest) + "  " + directoryOf(server) + "/"
                + migration().getFileName();
    }

    /** Takes an empty database to this version, and fills it as if the rows had been written at an instant. */
    void load(ScratchDatabase database, Instant written) throws IOException {
        Flyway.configure()
                .dataSource(database.jdbc().getDataSource())
                .locations("classpath:io/queuety/schema/" + directoryOf(server))
                .table("queuety_schema_history")
                .target(String.valueOf(version))
                .load()
                .migrate();
        Files.readString(rows())
                .replace(WRITTEN, String.valueOf(micros(written)))
                .lines()
                .filter(line -> line.endsWith(";"))
                .forEach(database.jdbc()::execute);
    }

    private static String directoryOf(TestDatabase server) {
        return server.name().toLowerCase(Locale.ROOT);
    }

    private static int versionOf(Path migration) {
        String name = migration.getFileName().toString();
        return Integer.parseInt(name.substring(1, name.indexOf("__")));
    }

    private static List<Path> migrationsOf(TestDatabase server) {
        try (Stream<Path> files = Files.list(MIGRATIONS.resolve(directoryOf(server)))) {
            return files.sorted().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
