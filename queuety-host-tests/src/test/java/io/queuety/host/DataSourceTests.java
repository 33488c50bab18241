package io.queuety.host;

import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.queuety.JobContext;
import io.queuety.JobQuery;
import io.queuety.JobStatus;
import io.queuety.QueuetyDataSource;
import io.queuety.QueuetyHandler;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import javax.sql.DataSource;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Primary;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.LazyConnectionDataSourceProxy;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;

/** Hosts whose connections are not Spring Boot's defaults. */
class DataSourceTests {

    @Import(Ledger.class)
    static class JobsDatabase {
        @Bean(defaultCandidate = false)
        @QueuetyDataSource
        @ConfigurationProperties("jobs.datasource")
        HikariDataSource jobsDataSource() {
            return new HikariDataSource();
        }
    }

    static class Ledger {
        private final JdbcTemplate jdbc;

        Ledger(@QueuetyDataSource DataSource dataSource) {
            jdbc = new JdbcTemplate(dataSource);
        }

        @QueuetyHandler(value = "book", transactional = true)
        void book(JobContext job) {
            jdbc.update("INSERT INTO ledger VALUES (?)", job.attempt());
            if (job.attempt() == 1) {
                throw new IllegalStateException("after the write");
            }
        }
    }

    @ParameterizedTest(name = "excluding {0}")
    @ValueSource(strings = {"${host.jpa},${host.batch}", "${host.batch}"})
    void theQualifierPutsTheJobsAndTheirTransactionsInTheSecondDatabase(String excluded) {
        try (ScratchDatabase own = TestDatabase.MARIADB.create();
                ScratchDatabase jobs = TestDatabase.POSTGRESQL.create();
                Host host = Host.start(
                        JobsDatabase.class,
                        own.url(),
                        "jobs.datasource.jdbc-url=" + jobs.url(),
                        "jobs.datasource.minimum-idle=2",
                        "spring.autoconfigure.exclude=" + excluded)) {
            host.assertQueuetyWorks();
            assertThat(own.jdbc().queryForList("SHOW TABLES")).isEmpty();

            jobs.jdbc().execute("CREATE TABLE ledger (attempt INT)");
            assertThat(host.awaitEnd(host.queuety().dispatch("book", null)).status())
                    .isEqualTo(JobStatus.COMPLETED);
            assertThat(jobs.jdbc().queryForList("SELECT attempt FROM ledger", Integer.class))
                    .containsExactly(2);

            long apart = host.transaction().execute(transaction -> {
                transaction.setRollbackOnly();
                return host.queuety().dispatch("greet", "apart");
            });
            assertThat(host.awaitEnd(apart).status()).isEqualTo(JobStatus.COMPLETED);
        }
    }

    @ParameterizedTest
    @EnumSource
    void nothingIsLostWithAutoCommitOff(TestDatabase kind) {
        try (ScratchDatabase database = kind.create();
                Host host = Host.start(database.url(), "spring.datasource.hikari.auto-commit=false")) {
            host.assertQueuetyWorks();
            assertDispatchJoinsTheTransaction(host);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void aPoolOfSerializableConnectionsWorks(TestDatabase kind) {
        try (ScratchDatabase database = kind.create();
                Host host = Host.start(
                        database.url(), "spring.datasource.hikari.transaction-isolation=TRANSACTION_SERIALIZABLE")) {
            host.assertQueuetyWorks();
            assertDispatchJoinsTheTransaction(host);
        }
    }

    static class Lazy {
        @Bean
        @Primary
        DataSource wrapper(@Qualifier("pool") DataSource pool) {
            return new LazyConnectionDataSourceProxy(pool);
        }

        @Bean
        @ConfigurationProperties("spring.datasource.hikari")
        HikariDataSource pool(@Value("${spring.datasource.url}") String url) {
            HikariDataSource pool = new HikariDataSource();
            pool.setJdbcUrl(url);
            return pool;
        }
    }

    static class TransactionAware extends Lazy {
        @Bean
        @Primary
        @Override
        DataSource wrapper(@Qualifier("pool") DataSource pool) {
            return new TransactionAwareDataSourceProxy(pool);
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Lazy.class, TransactionAware.class})
    void aWrappedDataSourceWorks(Class<?> wrapper) {
        try (ScratchDatabase database = TestDatabase.POSTGRESQL.create();
                Host host = Host.start(wrapper, database.url())) {
            host.assertQueuetyWorks();
            assertDispatchJoinsTheTransaction(host);
        }
    }

    private static void assertDispatchJoinsTheTransaction(Host host) {
        long before = host.jobs().count(JobQuery.all());
        host.transaction().executeWithoutResult(transaction -> {
            host.queuety().dispatch("greet", "rolled back");
            transaction.setRollbackOnly();
        });
        long committed =
                host.transaction().execute(transaction -> host.queuety().dispatch("greet", "committed"));
        assertThat(host.awaitEnd(committed).status()).isEqualTo(JobStatus.COMPLETED);
        assertThat(host.jobs().count(JobQuery.all())).isEqualTo(before + 1);
    }
}
