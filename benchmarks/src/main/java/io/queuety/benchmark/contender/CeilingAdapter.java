package io.queuety.benchmark.contender;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** The least that a queue with a log can ask of PostgreSQL: no leases, tokens, priorities or limits. It has a loop for each of a workload's handlers. */
final class CeilingAdapter implements Adapter {

    private static final String CLAIM = """
            UPDATE jobs SET status = 'PROCESSING'
            WHERE id = ANY (ARRAY(
                SELECT id FROM jobs WHERE status = 'PENDING' ORDER BY id LIMIT 200 FOR UPDATE SKIP LOCKED))
            RETURNING id, payload""";

    private static final String COMPLETE_AND_LOG = """
            WITH completed AS (UPDATE jobs SET status = 'COMPLETED' WHERE id = ANY (?) RETURNING id)
            INSERT INTO logs SELECT id, clock_timestamp() FROM completed""";

    @Override
    public Tables tables() {
        return new Tables(
                "jobs",
                "SELECT count(*) FROM logs",
                "SELECT 1 FROM jobs WHERE id > (SELECT max(id) - 10000 FROM jobs) AND status <> 'COMPLETED' LIMIT 1");
    }

    @Override
    public void install(HikariDataSource pool) {
        new ResourceDatabasePopulator(new ClassPathResource("schema/ceiling.sql")).execute(pool);
    }

    @Override
    public Dispatcher dispatcher(HikariDataSource pool, Workload workload) {
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        return new Dispatcher() {
            @Override
            public void dispatch(long payload) {
                jdbc.update("INSERT INTO jobs (payload) VALUES (?)", payload);
            }

            @Override
            public void dispatchAll(long first, int count) {
                jdbc.update("INSERT INTO jobs (payload) SELECT generate_series(?, ?)", first, first + count - 1);
            }
        };
    }

    @Override
    public AutoCloseable worker(HikariDataSource pool, Workload workload, Probe probe, Runnable ready) {
        AtomicBoolean stopped = new AtomicBoolean();
        ready.run();
        List<FutureTask<Boolean>> loops = new ArrayList<>();
        for (int i = 0; i < workload.handlers(); i++) {
            loops.add(new FutureTask<>(() -> drain(pool, probe, stopped)));
            new Thread(loops.get(i), "ceiling-" + i).start();
        }
        return () -> {
            stopped.set(true);
            for (FutureTask<Boolean> loop : loops) {
                loop.get();
            }
        };
    }

    /** Returns whether it ran out of jobs before it was stopped. */
    private static boolean drain(DataSource pool, Probe probe, AtomicBoolean stopped) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement claim = connection.prepareStatement(CLAIM);
                PreparedStatement complete = connection.prepareStatement(COMPLETE_AND_LOG)) {
            while (!stopped.get()) {
                List<Long> ids = new ArrayList<>();
                try (ResultSet jobs = claim.executeQuery()) {
                    while (jobs.next()) {
                        ids.add(jobs.getLong("id"));
                        probe.run(jobs.getLong("payload"));
                    }
                }
                if (ids.isEmpty()) {
                    return true;
                }
                complete.setArray(1, connection.createArrayOf("bigint", ids.toArray(Long[]::new)));
                complete.executeUpdate();
            }
            return false;
        }
    }
}
