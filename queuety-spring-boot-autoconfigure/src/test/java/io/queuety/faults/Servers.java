package io.queuety.faults;

import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.queuety.support.TestDatabase;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.function.ThrowingConsumer;

/** {@link OnEachServer} for a test that spends its time waiting for leases to lapse. */
final class Servers {

    private Servers() {}

    /** Starts a test on all servers at once, and returns a result for each. */
    static List<DynamicTest> atOnce(ThrowingConsumer<TestDatabase> test) {
        return Stream.of(TestDatabase.POSTGRESQL, TestDatabase.MYSQL, TestDatabase.MARIADB)
                .map(kind -> start(kind, test))
                .toList();
    }

    private static DynamicTest start(TestDatabase kind, ThrowingConsumer<TestDatabase> test) {
        CompletableFuture<Void> result = new CompletableFuture<>();
        new Thread(
                        () -> {
                            try {
                                test.accept(kind);
                                result.complete(null);
                            } catch (Throwable e) {
                                result.completeExceptionally(e);
                            }
                        },
                        kind.name())
                .start();
        return dynamicTest(kind.name(), () -> {
            try {
                result.join();
            } catch (CompletionException e) {
                throw e.getCause();
            }
        });
    }
}
