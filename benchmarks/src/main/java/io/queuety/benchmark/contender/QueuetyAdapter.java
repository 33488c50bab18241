package io.queuety.benchmark.contender;

import com.zaxxer.hikari.HikariDataSource;
import io.queuety.JobRequest;
import io.queuety.QueuetyTemplate;
import java.util.stream.LongStream;
import org.springframework.context.ConfigurableApplicationContext;

/** Queuety, as a Spring Boot application with the starter's defaults. */
final class QueuetyAdapter implements Adapter {

    @Override
    public Tables tables() {
        return new Tables(
                "queuety_jobs",
                // Seeded log rows have negative ids.
                "SELECT count(*) FROM queuety_logs WHERE job_id > 0 AND outcome = 'COMPLETED'",
                "SELECT 1 FROM queuety_jobs WHERE status = 'PROCESSING' LIMIT 1");
    }

    @Override
    public void install(HikariDataSource pool) {
        QueuetyApplication.withoutWorker(pool).close();
    }

    @Override
    public Dispatcher dispatcher(HikariDataSource pool, Workload workload) {
        ConfigurableApplicationContext application = QueuetyApplication.withoutWorker(pool);
        QueuetyTemplate queuety = application.getBean(QueuetyTemplate.class);
        return new Dispatcher() {
            @Override
            public void dispatch(long payload) {
                queuety.dispatch(request(workload, payload));
            }

            @Override
            public void dispatchAll(long first, int count) {
                queuety.dispatchAll(LongStream.range(first, first + count)
                        .mapToObj(payload -> request(workload, payload))
                        .toList());
            }

            @Override
            public void close() {
                application.close();
            }
        };
    }

    @Override
    public AutoCloseable worker(HikariDataSource pool, Workload workload, Probe probe, Runnable ready) {
        return QueuetyApplication.worker(pool, workload, probe, ready);
    }

    private static JobRequest request(Workload workload, long payload) {
        JobRequest request = JobRequest.of(QueuetyHandlers.name(payload % workload.handlers()), payload);
        return workload.keys() == 0 ? request : request.key("key-" + payload % workload.keys());
    }
}
