package io.queuety.benchmark.contender;

import com.zaxxer.hikari.HikariDataSource;
import dev.dbos.transact.DBOS;
import dev.dbos.transact.DBOSClient;
import dev.dbos.transact.config.DBOSConfig;
import dev.dbos.transact.migrations.MigrationManager;
import dev.dbos.transact.workflow.Queue;
import dev.dbos.transact.workflow.Workflow;
import java.util.stream.LongStream;
import javax.sql.DataSource;

/** DBOS Transact: a job is a queued workflow without steps. With no Conductor key it calls no other host. */
public final class DbosAdapter implements Adapter {

    private static final String QUEUE = "jobs";

    /** It fetches no more than this at a poll, so at 20 it would idle between polls. */
    private static final int CONCURRENCY = 5 * THREADS;

    public interface Jobs {
        void run(long payload);
    }

    public record ProbedJobs(Probe probe) implements Jobs {
        @Override
        @Workflow(name = "run")
        public void run(long payload) {
            probe.run(payload);
        }
    }

    @Override
    public Tables tables() {
        return new Tables(
                "dbos.workflow_status",
                "SELECT count(*) FROM dbos.workflow_status WHERE status = 'SUCCESS'",
                "SELECT 1 FROM dbos.workflow_status WHERE status = 'PENDING' LIMIT 1");
    }

    @Override
    public void install(HikariDataSource pool) {
        MigrationManager.runMigrations(config(pool));
    }

    @Override
    public Dispatcher dispatcher(HikariDataSource pool, Workload workload) {
        DBOSClient client = new DBOSClient(pool);
        DBOSClient.EnqueueOptions options = new DBOSClient.EnqueueOptions("run", ProbedJobs.class.getName(), QUEUE);
        return new Dispatcher() {
            @Override
            public void dispatch(long payload) {
                client.enqueueWorkflow(options, new Object[] {payload});
            }

            @Override
            public void dispatchAll(long first, int count) {
                LongStream.range(first, first + count).parallel().forEach(this::dispatch);
            }

            @Override
            public void close() {
                client.close();
            }
        };
    }

    @Override
    public AutoCloseable worker(HikariDataSource pool, Workload workload, Probe probe, Runnable ready) {
        Queue queue = new Queue(QUEUE).withWorkerConcurrency(CONCURRENCY).withPollingInterval(SHORT_POLL);
        Workload.Quota quota = workload.quota();
        DBOS dbos = new DBOS(config(pool).withMigrate(false));
        dbos.registerProxy(Jobs.class, new ProbedJobs(probe));
        dbos.registerQueue(quota == null ? queue : queue.withRateLimit(quota.max(), quota.window()));
        ready.run();
        dbos.launch();
        return dbos;
    }

    private static DBOSConfig config(DataSource pool) {
        return DBOSConfig.defaults("benchmark")
                .withDataSource(pool)
                .withAppVersion("1")
                // Workers with one id would recover each other's running jobs.
                .withExecutorId("worker-" + ProcessHandle.current().pid());
    }
}
