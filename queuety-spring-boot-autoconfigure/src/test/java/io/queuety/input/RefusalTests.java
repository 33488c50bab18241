package io.queuety.input;

import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobRequest;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyTemplate;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import io.queuety.support.WorkerJvm;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.support.TransactionTemplate;

/** A JVM with a heap of 128 MB goes past each limit, on PostgreSQL, where any failed statement spoils a transaction. */
class RefusalTests {

    @AutoClose
    private static ScratchDatabase database;

    private static Journal journal;

    static class Caller {
        @Bean
        ApplicationRunner calls(
                QueuetyTemplate queuety, QueuetyJobRepository jobs, TransactionTemplate transaction, Journal journal) {
            return arguments -> {
                for (Excess excess : Excess.values()) {
                    transaction.executeWithoutResult(status -> {
                        queuety.dispatch(excess.name(), "before");
                        try {
                            excess.call(queuety, jobs);
                        } catch (IllegalArgumentException e) {
                            journal.record(excess.name(), e.getMessage());
                        }
                        queuety.dispatch(excess.name(), "after");
                    });
                }
                queuety.dispatchAll(nCopies(100_000, JobRequest.of("largest", "x".repeat(333))));
            };
        }
    }

    @BeforeAll
    static void call() {
        database = TestDatabase.POSTGRESQL.create();
        journal = Journal.create();
        WorkerJvm.of(Caller.class, database.url())
                .journal(journal)
                .jvmOptions("-Xmx128m", "-XX:+ExitOnOutOfMemoryError")
                .properties("queuety.worker.enabled=false")
                .start()
                .close();
    }

    @ParameterizedTest
    @EnumSource
    void theRefusalNamesTheLimitAndTheTransactionGoesOn(Excess excess) {
        assertThat(journal.facts(excess.name()))
                .map(Fact::key)
                .singleElement()
                .asString()
                .contains(excess.limit)
                .hasSizeLessThan(400);
        assertThat(database.jdbc()
                        .queryForList(
                                "SELECT payload FROM queuety_jobs WHERE handler = ? ORDER BY id",
                                String.class,
                                excess.name()))
                .containsExactly("\"before\"", "\"after\"");
    }

    @Test
    void nothingOfARefusedCallIsStored() {
        assertThat(count("handler <> 'largest'")).isEqualTo(2L * Excess.values().length);
    }

    @Test
    void theLargestBatchFitsTheSameHeap() {
        assertThat(count("handler = 'largest'")).isEqualTo(100_000);
    }

    private static long count(String condition) {
        return database.jdbc().queryForObject("SELECT COUNT(*) FROM queuety_jobs WHERE " + condition, Long.class);
    }
}
