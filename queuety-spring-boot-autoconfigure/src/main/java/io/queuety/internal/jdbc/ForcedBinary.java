package io.queuety.internal.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import org.postgresql.jdbc.PgConnection;

/**
 * Steps around {@code prepareThreshold=-1}, with which PostgreSQL's driver mixes up the columns of statements that are
 * sent together. It is apart because it needs that driver, which most hosts lack.
 */
final class ForcedBinary {

    private ForcedBinary() {}

    /** Prepares several statements as one, and leaves the connection's settings as they were. */
    static PreparedStatement prepareWithout(Connection connection, String statements) throws SQLException {
        if (!connection.isWrapperFor(PgConnection.class)) {
            return connection.prepareStatement(statements);
        }
        PgConnection driver = connection.unwrap(PgConnection.class);
        int threshold = driver.getPrepareThreshold();
        if (threshold >= 0) {
            return connection.prepareStatement(statements);
        }
        // A statement copies both when it is made, and has no way to turn the first off.
        boolean forced = driver.getForceBinary();
        driver.setForceBinary(false);
        driver.setPrepareThreshold(1);
        try {
            return connection.prepareStatement(statements);
        } finally {
            driver.setPrepareThreshold(threshold);
            driver.setForceBinary(forced);
        }
    }
}
