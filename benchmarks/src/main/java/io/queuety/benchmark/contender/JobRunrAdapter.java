package io.queuety.benchmark.contender;

import com.zaxxer.hikari.HikariDataSource;
import java.time.Duration;
import java.util.stream.LongStream;
import javax.sql.DataSource;
import org.jobrunr.jobs.lambdas.JobRequest;
import org.jobrunr.jobs.lambdas.JobRequestHandler;
import org.jobrunr.jobs.mappers.JobMapper;
import org.jobrunr.scheduling.JobRequestScheduler;
import org.jobrunr.server.BackgroundJobServer;
import org.jobrunr.server.BackgroundJobServerConfiguration;
import org.jobrunr.server.JobActivator;
import org.jobrunr.server.carbonaware.CarbonAwareJobProcessingConfiguration;
import org.jobrunr.storage.StorageProvider;
import org.jobrunr.storage.StorageProviderUtils.DatabaseOptions;
import org.jobrunr.storage.sql.postgres.PostgresStorageProvider;
import org.jobrunr.utils.mapper.jackson3.Jackson3JsonMapper;

/** JobRunr, without its dashboard and carbon forecasts: the parts of it that call other hosts. */
public final class JobRunrAdapter implements Adapter {

    public record Request(long payload) implements JobRequest {
        @Override
        public Class<Handler> getJobRequestHandler() {
            return Handler.class;
        }
    }

    public record Handler(Probe probe) implements JobRequestHandler<Request> {
        @Override
        public void run(Request request) {
            probe.run(request.payload());
        }
    }

    private final Jackson3JsonMapper json = new Jackson3JsonMapper();

    @Override
    public Tables tables() {
        return new Tables(
                "jobrunr_jobs",
                "SELECT count(*) FROM jobrunr_jobs WHERE state = 'SUCCEEDED'",
                "SELECT 1 FROM jobrunr_jobs WHERE state = 'PROCESSING' LIMIT 1");
    }

    /** The shortest that it accepts. A busy worker fetches without waiting for it. */
    @Override
    public Duration pollInterval() {
        return Duration.ofSeconds(5);
    }

    @Override
    public void install(HikariDataSource pool) {
        storage(pool, DatabaseOptions.CREATE).close();
    }

    @Override
    public Dispatcher dispatcher(HikariDataSource pool, Workload workload) {
        StorageProvider storage = storage(pool, DatabaseOptions.NO_VALIDATE);
        JobRequestScheduler scheduler = new JobRequestScheduler(storage);
        return new Dispatcher() {
            @Override
            public void dispatch(long payload) {
                scheduler.enqueue(new Request(payload));
            }

            @Override
            public void dispatchAll(long first, int count) {
                scheduler.enqueue(LongStream.range(first, first + count).mapToObj(Request::new));
            }

            @Override
            public void close() {
                storage.close();
            }
        };
    }

    @Override
    public AutoCloseable worker(HikariDataSource pool, Workload workload, Probe probe, Runnable ready) {
        StorageProvider storage = storage(pool, DatabaseOptions.NO_VALIDATE);
        Handler handler = new Handler(probe);
        JobActivator activator = new JobActivator() {
            @Override
            public <T> T activateJob(Class<T> type) {
                return type.cast(handler);
            }
        };
        BackgroundJobServer server = new BackgroundJobServer(
                storage,
                json,
                activator,
                BackgroundJobServerConfiguration.usingStandardBackgroundJobServerConfiguration()
                        .andWorkerCount(THREADS)
                        .andPollInterval(pollInterval())
                        .andCarbonAwareJobProcessingConfiguration(
                                CarbonAwareJobProcessingConfiguration
                                        .usingDisabledCarbonAwareJobProcessingConfiguration()));
        ready.run();
        server.start();
        return () -> {
            server.stop();
            storage.close();
        };
    }

    private StorageProvider storage(DataSource pool, DatabaseOptions options) {
        StorageProvider storage = new PostgresStorageProvider(pool, options);
        storage.setJobMapper(new JobMapper(json));
        return storage;
    }
}
