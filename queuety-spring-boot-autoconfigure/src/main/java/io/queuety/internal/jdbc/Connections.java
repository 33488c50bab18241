package io.queuety.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Takes connections from the host's {@code DataSource}, and gives them back as they were. */
final class Connections {

    /** A connection that Queuety has for itself, in auto-commit mode, until this is closed. */
    record Borrowed(Session session, Undo giveBack) implements Undo {

        @Override
        public void close() throws SQLException {
            giveBack.close();
        }
    }

    private final DataSource dataSource;
    private final UnaryOperator<String> expand;

    Connections(DataSource dataSource, UnaryOperator<String> expand) {
        this.dataSource = dataSource;
        this.expand = expand;
    }

    DataSource dataSource() {
        return dataSource;
    }

    /** Takes how long a statement may go unanswered. */
    Borrowed borrow(Duration patience) throws SQLException {
        Connection connection = dataSource.getConnection();
        try {
            boolean autoCommit = connection.getAutoCommit();
            int timeout = connection.getNetworkTimeout();
            // Without it, a connection that is silently dropped would hold its thread for hours.
            connection.setNetworkTimeout(Runnable::run, (int) Math.min(Integer.MAX_VALUE, patience.toMillis()));
            if (!autoCommit) {
                connection.setAutoCommit(true);
            }
            return new Borrowed(new Session(connection, expand), () -> {
                try (connection) {
                    connection.setNetworkTimeout(Runnable::run, timeout);
                    if (!autoCommit) {
                        connection.setAutoCommit(false);
                    }
                }
            });
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    /** Runs statements on the connection of the caller's transaction. */
    <T> T onCallers(Database.Work<T> work) {
        Connection connection = DataSourceUtils.getConnection(dataSource);
        try {
            return work.on(new Session(connection, expand));
        } catch (SQLException e) {
            throw Database.translate(e);
        } finally {
            DataSourceUtils.releaseConnection(connection, dataSource);
        }
    }

    /** Returns whether this thread is in a Spring transaction on this {@code DataSource} that has yet to end. */
    boolean callerHasTransaction() {
        // Synchronization is over in an after-commit listener, where the connection is still bound but will not commit
        // again.
        return TransactionSynchronizationManager.isSynchronizationActive()
                && TransactionSynchronizationManager.isActualTransactionActive()
                && TransactionSynchronizationManager.hasResource(dataSource)
                // Another DataSource's transaction also binds a connection that is used in it.
                && onCallers(session -> !session.connection().getAutoCommit());
    }
}
