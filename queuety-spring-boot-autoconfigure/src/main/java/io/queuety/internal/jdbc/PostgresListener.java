package io.queuety.internal.jdbc;

import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.stream.Stream;
import org.postgresql.PGConnection;

/** Receives notifications. It is apart because it needs PostgreSQL's driver, which most hosts lack. */
final class PostgresListener {

    private final Session session;
    private final PGConnection connection;
    private final String self;

    private PostgresListener(Session session, PGConnection connection, String self) {
        this.session = session;
        this.connection = connection;
        this.self = self;
    }

    static Optional<PostgresListener> on(Session session, String self) throws SQLException {
        if (!session.connection().isWrapperFor(PGConnection.class)) {
            return Optional.empty();
        }
        session.update("LISTEN queuety");
        return Optional.of(new PostgresListener(session, session.connection().unwrap(PGConnection.class), self));
    }

    boolean await(Duration longest) {
        try {
            // Zero would wait for ever.
            return Stream.ofNullable(connection.getNotifications((int) Math.max(1, longest.toMillis())))
                    .flatMap(Arrays::stream)
                    .anyMatch(notification -> !self.equals(notification.getParameter()));
        } catch (SQLException e) {
            throw Database.translate(e);
        }
    }

    /** Keeps notifications from piling up on the connection once it is back in the pool. It also shows the pool a broken one. */
    void stop() throws SQLException {
        session.update("UNLISTEN queuety");
    }
}
