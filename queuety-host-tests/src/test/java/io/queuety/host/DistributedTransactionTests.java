package io.queuety.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.XAConnection;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.junit.jupiter.api.Test;
import org.postgresql.xa.PGXADataSource;
import org.springframework.batch.infrastructure.support.transaction.ResourcelessTransactionManager;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.transaction.support.TransactionTemplate;

/** As under JTA, Spring's transaction binds no connection, and the {@code DataSource} hands out one that is enlisted. */
class DistributedTransactionTests {

    static class EnlistingDataSource extends DriverManagerDataSource {
        static final ThreadLocal<Connection> ENLISTED = new ThreadLocal<>();

        EnlistingDataSource(@Value("${spring.datasource.url}") String url) {
            super(url);
        }

        @Override
        public Connection getConnection() throws SQLException {
            Connection connection = ENLISTED.get();
            if (connection == null) {
                connection = super.getConnection();
                connection.setAutoCommit(false);
            }
            return connection;
        }
    }

    record Branch(int getFormatId) implements Xid {
        @Override
        public byte[] getGlobalTransactionId() {
            return new byte[] {1};
        }

        @Override
        public byte[] getBranchQualifier() {
            return new byte[] {1};
        }
    }

    @Test
    void aDispatchJoinsTheEnlistedConnection() throws Exception {
        try (ScratchDatabase database = TestDatabase.POSTGRESQL.create();
                Host host = Host.start(EnlistingDataSource.class, database.url(), "queuety.worker.enabled=false")) {
            PGXADataSource driver = new PGXADataSource();
            driver.setUrl(database.url());
            XAConnection connection = driver.getXAConnection();
            ThreadLocal<Connection> enlisted = EnlistingDataSource.ENLISTED;
            Xid branch = new Branch(1);
            try {
                enlisted.set(connection.getConnection());
                enlisted.get().setAutoCommit(false);
                connection.getXAResource().start(branch, XAResource.TMNOFLAGS);
                new TransactionTemplate(new ResourcelessTransactionManager()).executeWithoutResult(transaction -> {
                    host.bean(JdbcTemplate.class).execute("SELECT 1");
                    host.queuety().dispatch("greet", "Ada");
                    assertThat(host.bean(JdbcTemplate.class).queryForList("SELECT id FROM queuety_jobs"))
                            .hasSize(1);
                    assertThat(database.jdbc().queryForList("SELECT id FROM queuety_jobs"))
                            .isEmpty();
                });
            } finally {
                enlisted.remove();
                connection.close();
            }
        }
    }
}
