package io.queuety.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobQuery;
import io.queuety.JobStatus;
import io.queuety.QueuetyTemplate;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import java.util.List;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.batch.core.job.Job;
import org.springframework.batch.core.job.builder.JobBuilder;
import org.springframework.batch.core.repository.JobRepository;
import org.springframework.batch.core.step.builder.StepBuilder;
import org.springframework.batch.core.step.tasklet.Tasklet;
import org.springframework.batch.infrastructure.repeat.RepeatStatus;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.PlatformTransactionManager;

/** Hosts that create tables of their own, in the schema that Queuety uses. */
class OwnMigrationsTests {

    private static final String FLYWAY = "spring.flyway.enabled=true";

    @ParameterizedTest
    @EnumSource
    void theHostsFlywayRunsFirstAndGoesOnMigrating(TestDatabase kind) {
        try (ScratchDatabase database = kind.create()) {
            try (Host host = Host.start(database.url(), FLYWAY)) {
                host.assertQueuetyWorks();
                assertThat(applied(host)).containsExactly("V1__orders.sql");
            }
            try (Host host = Host.start(database.url(), FLYWAY, "spring.flyway.locations=db/migration,db/later")) {
                host.assertQueuetyWorks();
                assertThat(applied(host)).containsExactly("V1__orders.sql", "V2__refunds.sql");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"spring.main.lazy-initialization=false", "spring.main.lazy-initialization=true"})
    void aHostThatBaselinesDoesNotSkipItsFirstMigration(String laziness) {
        try (ScratchDatabase database = TestDatabase.POSTGRESQL.create();
                Host host = Host.start(database.url(), FLYWAY, "spring.flyway.baseline-on-migrate=true", laziness)) {
            assertThat(applied(host)).containsExactly("V1__orders.sql");
            host.assertQueuetyWorks();
        }
    }

    @ParameterizedTest
    @CsvSource({"queuety.schema.name=, true", "queuety.schema.name=jobs, false"})
    void aHostAdoptsFlywayLaterInEitherDocumentedWay(String schema, boolean baseline) {
        try (ScratchDatabase database = TestDatabase.POSTGRESQL.create()) {
            Host.start(database.url(), schema).close();
            try (Host host = Host.start(
                    database.url(),
                    schema,
                    FLYWAY,
                    "spring.flyway.baseline-on-migrate=" + baseline,
                    "spring.flyway.baseline-version=0")) {
                assertThat(applied(host)).endsWith("V1__orders.sql");
                host.assertQueuetyWorks();
            }
        }
    }

    private static List<String> applied(Host host) {
        return List.of(host.bean(Flyway.class).info().applied()).stream()
                .map(migration -> migration.getScript())
                .toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void liquibaseRunsBesideQueuety(TestDatabase kind) {
        try (ScratchDatabase database = kind.create();
                Host host = Host.start(
                        database.url(), "spring.liquibase.enabled=true", "spring.liquibase.analytics-enabled=false")) {
            host.assertQueuetyWorks();
            assertThat(database.jdbc().queryForList("SELECT id FROM DATABASECHANGELOG", String.class))
                    .containsExactly("orders");
            assertThat(database.jdbc().queryForList("SELECT id FROM orders")).isEmpty();
        }
    }

    static class NightlyBatch {
        @Bean
        Job nightly(JobRepository repository, PlatformTransactionManager transactions, QueuetyTemplate queuety) {
            Tasklet dispatch = (contribution, chunk) -> {
                queuety.dispatch("greet", "batch");
                return RepeatStatus.FINISHED;
            };
            return new JobBuilder("nightly", repository)
                    .start(new StepBuilder("dispatch", repository)
                            .tasklet(dispatch, transactions)
                            .build())
                    .build();
        }
    }

    @Test
    void aSpringBatchStepDispatches() {
        try (ScratchDatabase database = TestDatabase.POSTGRESQL.create();
                Host host = Host.start(
                        NightlyBatch.class,
                        database.url(),
                        "spring.autoconfigure.exclude=${host.jpa}",
                        "spring.batch.jdbc.initialize-schema=always")) {
            assertThat(database.jdbc().queryForList("SELECT status FROM batch_job_execution", String.class))
                    .containsExactly("COMPLETED");
            assertThat(host.jobs().search(JobQuery.all(), 0, 10))
                    .map(job -> host.awaitEnd(job.id()).status())
                    .containsExactly(JobStatus.COMPLETED);
        }
    }
}
