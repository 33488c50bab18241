package io.queuety.benchmark.contender;

import com.zaxxer.hikari.HikariDataSource;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.quartz.Job;
import org.quartz.JobBuilder;
import org.quartz.JobDetail;
import org.quartz.JobExecutionContext;
import org.quartz.Scheduler;
import org.quartz.SchedulerException;
import org.quartz.SimpleScheduleBuilder;
import org.quartz.Trigger;
import org.quartz.TriggerBuilder;
import org.quartz.impl.StdSchedulerFactory;
import org.quartz.utils.ConnectionProvider;
import org.quartz.utils.DBConnectionManager;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.datasource.init.ResourceDatabasePopulator;

/** Quartz, clustered. A job is a trigger of one stored job, named by its payload: the fewest rows that it can be. */
final class QuartzAdapter implements Adapter {

    private record ProbedJob(Probe probe) implements Job {
        @Override
        public void execute(JobExecutionContext context) {
            probe.run(Long.parseLong(context.getTrigger().getKey().getName()));
        }
    }

    private record Pool(DataSource pool) implements ConnectionProvider {
        @Override
        public Connection getConnection() throws SQLException {
            return pool.getConnection();
        }

        @Override
        public void initialize() {}

        @Override
        public void shutdown() {}
    }

    private final JobDetail job = JobBuilder.newJob(ProbedJob.class)
            .withIdentity("job")
            .storeDurably()
            .build();

    @Override
    public Tables tables() {
        // It deletes a trigger that is done.
        return new Tables(
                "qrtz_triggers", "SELECT -count(*) FROM qrtz_triggers", "SELECT 1 FROM qrtz_triggers LIMIT 1");
    }

    /** The shortest that it accepts. A busy worker fetches without waiting for it. */
    @Override
    public Duration pollInterval() {
        return Duration.ofSeconds(1);
    }

    @Override
    public void install(HikariDataSource pool) {
        new ResourceDatabasePopulator(new ClassPathResource("org/quartz/impl/jdbcjobstore/tables_postgres.sql"))
                .execute(pool);
    }

    @Override
    public Dispatcher dispatcher(HikariDataSource pool, Workload workload) throws SchedulerException {
        Scheduler scheduler = scheduler(pool);
        scheduler.addJob(job, true);
        return new Dispatcher() {
            @Override
            public void dispatch(long payload) throws SchedulerException {
                scheduler.scheduleJob(trigger(payload));
            }

            @Override
            public void dispatchAll(long first, int count) throws SchedulerException {
                scheduler.scheduleJob(
                        job,
                        LongStream.range(first, first + count)
                                .mapToObj(QuartzAdapter.this::trigger)
                                .collect(Collectors.toSet()),
                        true);
            }

            @Override
            public void close() {
                try {
                    scheduler.shutdown();
                } catch (SchedulerException e) {
                    throw new IllegalStateException(e);
                }
            }
        };
    }

    @Override
    public AutoCloseable worker(HikariDataSource pool, Workload workload, Probe probe, Runnable ready)
            throws SchedulerException {
        Scheduler scheduler = scheduler(pool);
        scheduler.setJobFactory((trigger, owner) -> new ProbedJob(probe));
        ready.run();
        scheduler.start();
        return () -> scheduler.shutdown(true);
    }

    private Trigger trigger(long payload) {
        return TriggerBuilder.newTrigger()
                .forJob(job)
                .withIdentity(Long.toString(payload))
                .withSchedule(SimpleScheduleBuilder.simpleSchedule().withMisfireHandlingInstructionIgnoreMisfires())
                .build();
    }

    private Scheduler scheduler(DataSource pool) throws SchedulerException {
        DBConnectionManager.getInstance().addConnectionProvider("pool", new Pool(pool));
        Properties settings = new Properties();
        Map.<String, Object>ofEntries(
                        Map.entry(
                                "scheduler.instanceId",
                                "worker-" + ProcessHandle.current().pid()),
                        Map.entry("scheduler.idleWaitTime", pollInterval().toMillis()),
                        Map.entry("scheduler.batchTriggerAcquisitionMaxCount", THREADS),
                        Map.entry("threadPool.threadCount", THREADS),
                        Map.entry("jobStore.class", "org.quartz.impl.jdbcjobstore.JobStoreTX"),
                        Map.entry("jobStore.driverDelegateClass", "org.quartz.impl.jdbcjobstore.PostgreSQLDelegate"),
                        Map.entry("jobStore.dataSource", "pool"),
                        Map.entry("jobStore.isClustered", true),
                        Map.entry("jobStore.acquireTriggersWithinLock", true),
                        Map.entry("jobStore.lockOnInsert", false))
                .forEach((name, value) -> settings.setProperty("org.quartz." + name, value.toString()));
        return new StdSchedulerFactory(settings).getScheduler();
    }
}
