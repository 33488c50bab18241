package io.queuety.benchmark.trial;

import static java.util.Objects.requireNonNull;

import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.database.Database;
import io.queuety.benchmark.database.ScratchServer;
import io.queuety.benchmark.database.Server;
import io.queuety.benchmark.process.Jvm;
import io.queuety.benchmark.process.Node;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One server, with the databases and JVMs that trials ask for. Each is made once and then reused. */
public final class Lab implements AutoCloseable {

    private static final int DISPATCHER = -1;

    private record JvmId(Contender contender, int index) {}

    private record DatabaseId(Contender contender, Fixture fixture) {}

    private final double scale;
    private final List<String> jvmOptions;
    private final Map<JvmId, Jvm> jvms = new HashMap<>();
    private final Map<DatabaseId, Database> databases = new HashMap<>();
    private @Nullable ScratchServer server;
    private @Nullable Path recording;
    private int created;

    /** Makes a lab in which all numbers of jobs and rows are multiplied by {@code scale}. */
    public Lab(double scale, List<String> jvmOptions) {
        this.scale = scale;
        this.jvmOptions = jvmOptions;
    }

    /** Stops the last server, so that it takes no time from the next, and returns the next one's version. */
    public String moveTo(Server kind, Path directory) throws IOException {
        jvms.values().forEach(jvm -> jvm.run(Node::closePools));
        closeServer();
        server = new ScratchServer(kind, directory);
        return server.version();
    }

    /** Has the next trials profiled into a file, or not. */
    public void recordTo(@Nullable Path file) {
        recording = file;
    }

    /** Ends a contender's JVMs and forgets its databases, whose state is unknown after a failure. */
    public void reset(Contender contender) {
        for (JvmId id : List.copyOf(jvms.keySet())) {
            if (id.contender() == contender) {
                requireNonNull(jvms.remove(id)).close();
            }
        }
        Stream.of(Fixture.values()).forEach(fixture -> forget(contender, fixture));
    }

    void forget(Contender contender, Fixture fixture) {
        Optional.ofNullable(databases.remove(new DatabaseId(contender, fixture)))
                .ifPresent(Database::close);
    }

    public int scaled(int size) {
        return (int) Math.ceil(size * scale);
    }

    /** Returns the JVM that dispatches, which is never a worker's. */
    Jvm dispatcher(Contender contender) {
        return worker(contender, DISPATCHER);
    }

    public Jvm worker(Contender contender, int index) {
        return jvms.computeIfAbsent(new JvmId(contender, index), id -> {
            String heap = contender == Contender.QUEUETY ? "-Xmx128m" : "-Xmx1g";
            try {
                return new Jvm(
                        contender,
                        Stream.concat(Stream.of(heap), jvmOptions.stream()).toList());
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    public Database database(Contender contender, Fixture fixture) {
        return databases.computeIfAbsent(new DatabaseId(contender, fixture), id -> {
            Database database = requireNonNull(server).create("benchmark_" + created++);
            String url = database.url();
            dispatcher(contender).run(node -> node.install(url));
            if (fixture != Fixture.EMPTY) {
                new Seeding(this, contender, database).seed(fixture);
                database.settle();
            }
            return database;
        });
    }

    public Meter meter(Database database, Jvm jvm) {
        return new Meter(database, jvm, recording);
    }

    public static void pause(Duration time) {
        long end = System.nanoTime() + time.toNanos();
        for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
            LockSupport.parkNanos(left);
        }
    }

    @Override
    public void close() {
        jvms.values().forEach(Jvm::close);
        closeServer();
    }

    private void closeServer() {
        databases.values().forEach(Database::close);
        databases.clear();
        if (server != null) {
            server.close();
            server = null;
        }
    }
}
