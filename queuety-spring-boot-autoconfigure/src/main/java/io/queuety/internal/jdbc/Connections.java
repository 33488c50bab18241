package io.queuety.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.springframework.dao.DataAccessException;

/** Takes connections for Queuety's own work, and gives them back as they were. */
final class Connections {

    /** A connection that Queuety has for itself, in auto-commit mode, until this is closed. */
    record Borrowed(Session session, Undo giveBack) implements Undo {

        @Override
        public void close() throws SQLException {
            giveBack.close();
        }
    }

    private final DataSource usual;
    private final DataSource side;
    private final UnaryOperator<String> expand;
    private final Standbys standbys;

    /** Takes the {@link SidePool}, or the host's again where there is none. */
    Connections(DataSource usual, DataSource side, UnaryOperator<String> expand, Standbys standbys) {
        this.usual = usual;
        this.side = side;
        this.expand = expand;
        this.standbys = standbys;
    }

    /** Returns connections that all come from the side pool. */
    Connections aside() {
        return new Connections(side, side, expand, standbys);
    }

    DataSource side() {
        return side;
    }

    boolean hasSidePool() {
        return !side.equals(usual);
    }

    /** Takes how long a statement may go unanswered. */
    Borrowed borrow(Duration patience) throws SQLException {
        Connection connection = open();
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

    private Connection open() throws SQLException {
        try {
            return (CallersTransaction.mayHoldConnection() ? side : usual).getConnection();
        } catch (SQLException e) {
            standbys.reportIfNoPrimary(e);
            throw e;
        }
    }

    /** Runs work on a connection, and gives that up if its server refuses to write. */
    <T> T use(Session session, Database.Work<T> work) throws SQLException {
        try {
            return work.on(session);
        } catch (SQLException | DataAccessException e) {
            // Within a transaction its owner decides, and a caller's may be read-only on purpose.
            if ((e instanceof SQLException ? e : e.getCause()) instanceof SQLException cause
                    && Standbys.refusesToWrite(cause)
                    && !session.connection().isClosed()
                    && session.connection().getAutoCommit()) {
                throw standbys.leave(session.connection(), cause);
            }
            throw e;
        }
    }

    void closeSidePool() {
        if (hasSidePool()) {
            ((SidePool) side).close();
        }
    }
}
