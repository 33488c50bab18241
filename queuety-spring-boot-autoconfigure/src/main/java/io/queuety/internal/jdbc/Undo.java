package io.queuety.internal.jdbc;

import java.sql.SQLException;

/** Puts a connection's setting back, since the connection returns to the host's pool. */
@FunctionalInterface
interface Undo extends AutoCloseable {

    @Override
    void close() throws SQLException;
}
