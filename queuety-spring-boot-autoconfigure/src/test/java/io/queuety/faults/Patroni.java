package io.queuety.faults;

import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/** Three PostgreSQL nodes under Patroni, which one test starts for itself with {@code scripts/patroni}. */
final class Patroni implements AutoCloseable {

    private static final String SCRIPT = Path.of("..", "scripts", "patroni").toString();

    private final Path directory = Programs.temporaryDirectory();
    private final Thread removeOnExit = new Thread(this::remove);

    /** Takes {@code synchronous} or {@code asynchronous}, and returns an address that lists all three nodes. */
    Address start(String replication) {
        Stream.of("patroni", "etcd", "curl").forEach(Programs::require);
        Runtime.getRuntime().addShutdownHook(removeOnExit);
        return new Address(run("start", String.valueOf(Programs.freePorts(8)), replication));
    }

    /** Waits until both standbys follow the primary, and returns that node. */
    String settle() {
        return run("settle").lines().reduce("", (earlier, last) -> last);
    }

    /** Returns when a standby was promoted. */
    Instant switchOver() {
        Instant before = lastPromotion();
        run("switchover");
        return awaitPromotionAfter(before);
    }

    /** Sends SIGKILL to the primary and its Patroni, and returns when a standby was promoted. */
    Instant crash(String primary) {
        Instant before = lastPromotion();
        run("kill", primary);
        return awaitPromotionAfter(before);
    }

    void revive(String node) {
        run("revive", node);
    }

    /** Keeps what the primary commits from now on from its standbys. */
    void lag(String primary) {
        run("lag", primary);
    }

    private Instant awaitPromotionAfter(Instant before) {
        return Rig.await("a promotion").until(this::lastPromotion, before::isBefore);
    }

    private Instant lastPromotion() {
        return Instant.ofEpochMilli(Long.parseLong(run("promotion")));
    }

    private String run(String command, String... arguments) {
        return Programs.run(Stream.concat(Stream.of(SCRIPT, command, directory.toString()), Stream.of(arguments))
                .toArray(String[]::new));
    }

    @Override
    public void close() {
        if (Runtime.getRuntime().removeShutdownHook(removeOnExit)) {
            run("stop");
        }
        FileSystemUtils.deleteRecursively(directory.toFile());
    }

    private void remove() {
        run("stop");
        FileSystemUtils.deleteRecursively(directory.toFile());
    }
}
