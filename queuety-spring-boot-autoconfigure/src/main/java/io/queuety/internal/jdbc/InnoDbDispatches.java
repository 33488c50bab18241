package io.queuety.internal.jdbc;

import io.queuety.internal.store.NewJob;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.LongStream;

/** Inserts many jobs in one statement, since MySQL's driver sends a JDBC batch one row at a time. */
final class InnoDbDispatches extends JdbcDispatches {

    private static final String FIRST_ID_AND_STEP = "SELECT LAST_INSERT_ID(), @@auto_increment_increment";

    InnoDbDispatches(Database database) {
        super(database);
    }

    @Override
    List<Long> insert(Session session, List<NewJob> jobs) throws SQLException {
        if (jobs.size() == 1) {
            return super.insert(session, jobs);
        }
        session.update(
                INSERT + "VALUES " + String.join(", ", Collections.nCopies(jobs.size(), ROW)),
                jobs.stream().map(JdbcDispatches::row).flatMap(Arrays::stream).toArray());
        // InnoDB gives evenly spaced ids to a statement whose number of rows it knows.
        long[] ids = session.query(FIRST_ID_AND_STEP, (row, index) -> new long[] {row.getLong(1), row.getLong(2)})
                .get(0);
        return LongStream.range(0, jobs.size())
                .map(index -> ids[0] + index * ids[1])
                .boxed()
                .toList();
    }
}
