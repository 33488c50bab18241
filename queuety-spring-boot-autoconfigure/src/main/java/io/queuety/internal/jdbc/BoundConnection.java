package io.queuety.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.SimpleConnectionHandle;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;

/** What Spring knows of the connection that it has bound to this thread for a {@code DataSource}. */
record BoundConnection(DataSource dataSource) {

    private static final boolean JPA = isPresent("jakarta.persistence.EntityManager")
            && isPresent("org.springframework.orm.jpa.EntityManagerHolder");

    /** Returns whether a transaction manager will end the connection's transaction. One that a mere read has bound has none. */
    boolean awaitsCommit(Connection connection) {
        if (isLentByOrm()) {
            return !hasEndedInOrm();
        }
        return new JdbcManager(dataSource).hasBegun() || isDistributed(connection);
    }

    /** Hibernate calls its post-commit listeners before Spring learns that the transaction is over. */
    boolean hasEndedInOrm() {
        return JPA && isLentByOrm() && JpaTransactions.haveEnded(dataSource);
    }

    /** Returns 0 if the transaction has no time-out, and throws if that has passed. */
    int secondsLeft() {
        ConnectionHolder holder = holder();
        return holder != null && holder.hasTimeout() ? holder.getTimeToLiveInSeconds() : 0;
    }

    private boolean isLentByOrm() {
        ConnectionHolder holder = holder();
        return holder != null && !(holder.getConnectionHandle() instanceof SimpleConnectionHandle);
    }

    private @Nullable ConnectionHolder holder() {
        return (ConnectionHolder) TransactionSynchronizationManager.getResource(dataSource);
    }

    /** Spring binds a JTA connection just as it does after a read. JDBC has only the former refuse a savepoint. */
    private static boolean isDistributed(Connection connection) {
        try {
            connection.releaseSavepoint(connection.setSavepoint());
            return false;
        } catch (SQLException e) {
            return true;
        }
    }

    private static boolean isPresent(String name) {
        return ClassUtils.isPresent(name, BoundConnection.class.getClassLoader());
    }

    /** Spring tells only a transaction manager whether one of its kind has begun a transaction on the connection. */
    @SuppressWarnings("serial")
    private static final class JdbcManager extends DataSourceTransactionManager {

        JdbcManager(DataSource dataSource) {
            super(dataSource);
        }

        boolean hasBegun() {
            return isExistingTransaction(doGetTransaction());
        }
    }
}
