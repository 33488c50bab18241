package io.queuety.benchmark.contender;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.SchedulerBuilder;
import com.github.kagkarlsson.scheduler.SchedulerClient;
import com.github.kagkarlsson.scheduler.SchedulerName;
import com.github.kagkarlsson.scheduler.jdbc.AutodetectJdbcCustomization;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.github.bucket4j.BlockingBucket;
import io.github.bucket4j.Bucket;
import io.github.bucket4j.BucketConfiguration;
import io.github.bucket4j.postgresql.Bucket4jPostgreSQL;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** db-scheduler, with Bucket4j for a limit. */
final class DbSchedulerAdapter implements Adapter {

    private static final String TASK = "job";

    /** It fetches again when this many jobs a thread are left, and then up to the second number. */
    private static final double REFILL_AT = 4;

    private static final double FETCH_UP_TO = 20;

    /** Spares it Java serialization, its default. */
    private static final Serializer NUMBERS = new Serializer() {
        @Override
        public byte[] serialize(Object payload) {
            return ByteBuffer.allocate(Long.BYTES).putLong((Long) payload).array();
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] bytes) {
            return type.cast(ByteBuffer.wrap(bytes).getLong());
        }
    };

    @Override
    public Tables tables() {
        // It deletes a job that is done.
        return new Tables(
                "scheduled_tasks",
                "SELECT -count(*) FROM scheduled_tasks WHERE task_name = 'job'",
                "SELECT 1 FROM scheduled_tasks WHERE last_heartbeat IS NOT NULL LIMIT 1");
    }

    @Override
    public void tune(HikariConfig pool) {
        if (!isOn("postgresql", pool)) {
            // Under InnoDB's default, its fetches and deletes wait for each other's gap locks.
            pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
            pool.addDataSourceProperty("rewriteBatchedStatements", "true");
        }
    }

    @Override
    public void install(HikariDataSource pool) {
        String script = "schema/db-scheduler-" + (isOn("postgresql", pool) ? "postgresql" : "innodb") + ".sql";
        new ResourceDatabasePopulator(new ClassPathResource(script)).execute(pool);
    }

    @Override
    public Dispatcher dispatcher(HikariDataSource pool, Workload workload) {
        SchedulerClient client = SchedulerClient.Builder.create(pool)
                .serializer(NUMBERS)
                .jdbcCustomization(new AutodetectJdbcCustomization(pool, !isOn("postgresql", pool)))
                .build();
        return new Dispatcher() {
            @Override
            public void dispatch(long payload) {
                client.scheduleIfNotExists(job(payload), Instant.now());
            }

            @Override
            public void dispatchAll(long first, int count) {
                client.scheduleBatch(
                        LongStream.range(first, first + count)
                                .<TaskInstance<?>>mapToObj(DbSchedulerAdapter::job)
                                .toList(),
                        Instant.now());
            }
        };
    }

    @Override
    public AutoCloseable worker(HikariDataSource pool, Workload workload, Probe probe, Runnable ready) {
        BlockingBucket bucket =
                workload.quota() == null ? null : bucket(pool, workload.quota()).asBlocking();
        SchedulerBuilder builder = Scheduler.create(
                        pool, Tasks.oneTime(TASK, Long.class).execute((job, context) -> {
                            if (bucket != null) {
                                bucket.consumeUninterruptibly(1);
                            }
                            probe.run(job.getData());
                        }))
                .schedulerName(new SchedulerName.Fixed(
                        "worker-" + ProcessHandle.current().pid()))
                .serializer(NUMBERS)
                .jdbcCustomization(new AutodetectJdbcCustomization(pool, !isOn("postgresql", pool)))
                .threads(THREADS)
                .pollingInterval(SHORT_POLL);
        // It refuses lock-and-fetch on MariaDB.
        Scheduler scheduler = isOn("mariadb", pool)
                ? builder.pollUsingFetchAndLockOnExecute(REFILL_AT, FETCH_UP_TO).build()
                : builder.pollUsingLockAndFetch(REFILL_AT, FETCH_UP_TO).build();
        ready.run();
        scheduler.start();
        return scheduler::stop;
    }

    @Override
    public Permits permits(HikariDataSource pool, Workload.Quota quota) {
        Bucket bucket = bucket(pool, quota);
        return () -> bucket.tryConsume(1);
    }

    private static Bucket bucket(DataSource pool, Workload.Quota quota) {
        BucketConfiguration configuration = BucketConfiguration.builder()
                .addLimit(limit -> limit.capacity(quota.max()).refillGreedy(quota.max(), quota.window()))
                .build();
        return Bucket4jPostgreSQL.selectForUpdateBasedBuilder(pool).build().getProxy(1L, () -> configuration);
    }

    private static TaskInstance<Long> job(long payload) {
        return new TaskInstance<>(TASK, Long.toString(payload), payload);
    }

    private static boolean isOn(String server, HikariConfig pool) {
        return pool.getJdbcUrl().startsWith("jdbc:" + server + ":");
    }
}
