package io.queuety.internal.jdbc;

import static java.util.Objects.requireNonNull;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.jdbc.datasource.TransactionAwareDataSourceProxy;
import org.springframework.jdbc.support.SQLExceptionSubclassTranslator;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Lends connections of the host's {@code DataSource} to Queuety's statements. */
public final class Database {

    /** Statements that share a connection. */
    @FunctionalInterface
    interface Work<T> {
        T on(Session session) throws SQLException;
    }

    /** Statements that share a connection and return nothing. */
    @FunctionalInterface
    interface Action {
        void on(Session session) throws SQLException;
    }

    private static final Pattern TABLE = Pattern.compile("\\bqueuety_(jobs|logs|limits|keys|workers|uniques)\\b");
    private static final Duration LEAST_PATIENCE = Duration.ofSeconds(10);

    private final DataSource dataSource;
    private final Dialect dialect;
    private final @Nullable String schema;
    private final Duration lease;
    private final Transactions transactions;
    private final boolean needsTransactions;

    @SuppressWarnings("ThreadLocalUsage") // Two contexts in one JVM must not share a connection.
    private final ThreadLocal<@Nullable Session> current = new ThreadLocal<>();

    private volatile long clockAhead;

    public Database(DataSource dataSource, @Nullable String schema, Duration lease) {
        // Through that proxy, Queuety's own transactions would commit the caller's.
        this.dataSource = dataSource instanceof TransactionAwareDataSourceProxy proxy
                ? requireNonNull(proxy.getTargetDataSource())
                : dataSource;
        this.dialect = Dialect.of(this.dataSource);
        this.schema = schema;
        this.lease = lease;
        this.transactions = new Transactions(dialect, lease);
        this.needsTransactions = !dialect.innoDb()
                && borrow(session ->
                        session.connection().getTransactionIsolation() != Connection.TRANSACTION_READ_COMMITTED);
    }

    public DataSource dataSource() {
        return dataSource;
    }

    Dialect dialect() {
        return dialect;
    }

    @Nullable
    String schema() {
        return schema;
    }

    void shiftClock(long ahead) {
        clockAhead = ahead;
    }

    /** Runs statements that each commit by themselves, unless this thread is in one of Queuety's transactions. */
    <T> T call(Work<T> work) {
        return needsTransactions ? transaction(work) : borrow(work);
    }

    void run(Action action) {
        call(session -> {
            action.on(session);
            return session;
        });
    }

    /** Runs one hot PostgreSQL statement as {@link #call} does, with its plan pinned to the indexes. */
    <T> T pinned(Work<T> work) {
        return call(session -> {
            if (session.connection().getAutoCommit()) {
                session.precedeWith(List.of(Transactions.PIN_PLANS));
            }
            return work.on(session);
        });
    }

    /** Runs statements in one transaction, apart from the caller's. */
    <T> T transaction(Work<T> work) {
        return borrow(
                session -> session.connection().getAutoCommit() ? transactions.run(session, work) : work.on(session));
    }

    /** Runs statements in the caller's transaction, or else as {@link #transaction} or, unless atomic, as {@link #call}. */
    <T> T joining(boolean atomic, Work<T> work) {
        if (!callerHasTransaction()) {
            return atomic ? transaction(work) : call(work);
        }
        Connection connection = DataSourceUtils.getConnection(dataSource);
        try {
            return work.on(new Session(connection, this::expand));
        } catch (SQLException e) {
            throw translate(e);
        } finally {
            DataSourceUtils.releaseConnection(connection, dataSource);
        }
    }

    /** Runs the last statements of the caller's transaction, whose locks must not outlast a silent connection. */
    <T> T concluding(Work<T> work) {
        boolean joins = callerHasTransaction();
        return joining(true, session -> {
            if (joins) {
                transactions.limitCallersIdleness(session);
            }
            return work.on(session);
        });
    }

    /** Returns whether this thread is in a Spring transaction on Queuety's {@code DataSource} that has yet to end. */
    public boolean callerHasTransaction() {
        // Synchronization is over in an after-commit listener, where the connection is still bound but will not commit
        // again.
        if (!TransactionSynchronizationManager.isSynchronizationActive()
                || !TransactionSynchronizationManager.isActualTransactionActive()
                || !TransactionSynchronizationManager.hasResource(dataSource)) {
            return false;
        }
        Connection connection = DataSourceUtils.getConnection(dataSource);
        try {
            // Another DataSource's transaction also binds a connection that is used in it.
            return !connection.getAutoCommit();
        } catch (SQLException e) {
            throw translate(e);
        } finally {
            DataSourceUtils.releaseConnection(connection, dataSource);
        }
    }

    /** Binds a connection to this thread until the result is closed. It must answer well within a lease. */
    Undo reserve() throws SQLException {
        return bind(lease.dividedBy(3));
    }

    private <T> T borrow(Work<T> work) {
        try (Undo bound = current.get() == null ? bind(Collections.max(List.of(lease, LEAST_PATIENCE))) : () -> {}) {
            return work.on(requireNonNull(current.get()));
        } catch (SQLException e) {
            throw translate(e);
        }
    }

    private Undo bind(Duration patience) throws SQLException {
        Connection connection = dataSource.getConnection();
        try {
            boolean autoCommit = connection.getAutoCommit();
            int timeout = connection.getNetworkTimeout();
            // Without it, a connection that is silently dropped would hold its thread for hours.
            connection.setNetworkTimeout(Runnable::run, (int) Math.min(Integer.MAX_VALUE, patience.toMillis()));
            if (!autoCommit) {
                connection.setAutoCommit(true);
            }
            current.set(new Session(connection, this::expand));
            return () -> {
                current.remove();
                try (connection) {
                    connection.setNetworkTimeout(Runnable::run, timeout);
                    if (!autoCommit) {
                        connection.setAutoCommit(false);
                    }
                }
            };
        } catch (SQLException | RuntimeException e) {
            connection.close();
            throw e;
        }
    }

    private String expand(String sql) {
        String own = dialect.withHints(sql);
        String timed = own.contains("{now}") ? own.replace("{now}", dialect.now(clockAhead)) : own;
        return schema == null ? timed : TABLE.matcher(timed).replaceAll(dialect.quoted(schema) + ".$0");
    }

    static DataAccessException translate(SQLException e) {
        DataAccessException translated = new SQLExceptionSubclassTranslator().translate("Queuety", null, e);
        return translated != null ? translated : new UncategorizedSQLException("Queuety", null, e);
    }
}
