package io.queuety.internal.jdbc;

import java.sql.SQLException;
import java.util.Collections;
import java.util.List;

/** Its index has a batch's jobs by status: cancelled, completed, failed, pending, processing. The two ends tell all. */
final class PostgresBatches extends JdbcBatches {

    private static final String FIRST =
            "SELECT status FROM queuety_jobs WHERE batch_id = ? ORDER BY status, id LIMIT 1";
    private static final String LAST =
            "SELECT status FROM queuety_jobs WHERE batch_id = ? ORDER BY status DESC, id DESC LIMIT 1";

    PostgresBatches(Database database, JdbcDispatches dispatches) {
        super(database, dispatches);
    }

    @Override
    boolean hasUnfinishedJobs(Session session, long id) throws SQLException {
        return !Collections.disjoint(session.texts(LAST, id), List.of("PENDING", "PROCESSING"));
    }

    @Override
    boolean allCompleted(Session session, long id) throws SQLException {
        return !session.texts(FIRST, id).contains("CANCELLED")
                && !session.texts(LAST, id).contains("FAILED");
    }
}
