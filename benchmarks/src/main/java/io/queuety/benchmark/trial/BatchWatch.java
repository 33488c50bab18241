package io.queuety.benchmark.trial;

import static java.util.Objects.requireNonNull;

import io.queuety.Job;
import io.queuety.JobBatchId;
import io.queuety.QueuetyBatches;
import io.queuety.QueuetyJobRepository;
import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.contender.QueuetyApplication;
import io.queuety.benchmark.database.Database;
import io.queuety.benchmark.process.Jvm;
import io.queuety.benchmark.process.Node;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.LongStream;
import org.springframework.context.ConfigurableApplicationContext;

/** Looks at a batch of a million jobs, and counts the statements of callers that wait for its jobs. */
public record BatchWatch() implements Trial {

    public static final Measure ONE_WAITER = new Measure("one waiter", "statements", false);
    public static final Measure MANY_WAITERS = new Measure("many waiters", "statements", false);

    private static final Duration WAIT = Duration.ofSeconds(2);

    @Override
    public String name() {
        return "batch-watch";
    }

    @Override
    public Contender contender() {
        return Contender.QUEUETY;
    }

    @Override
    public Map<Measure, Double> run(Lab lab) {
        Database database = lab.database(contender(), Fixture.BATCH);
        Jvm jvm = lab.dispatcher(contender());
        String url = database.url();
        long batch = database.number("SELECT id FROM queuety_batches");
        long jobs = database.number("SELECT count(*) FROM queuety_jobs");
        double millis = jvm.call(node -> {
            try (var application = QueuetyApplication.withoutWorker(node.pool(url))) {
                long begin = System.nanoTime();
                long total = application
                        .getBean(QueuetyBatches.class)
                        .find(new JobBatchId(batch))
                        .orElseThrow()
                        .total();
                if (total != jobs) {
                    throw new IllegalStateException("The batch has " + total + " of " + jobs + " jobs.");
                }
                return (System.nanoTime() - begin) / 1e6;
            }
        });
        return Map.of(
                Measure.TIME,
                millis,
                ONE_WAITER,
                statements(lab, database, 1),
                MANY_WAITERS,
                statements(lab, database, Math.min(jobs, 1_000)));
    }

    private double statements(Lab lab, Database database, long waiters) {
        Jvm jvm = lab.dispatcher(contender());
        String url = database.url();
        long first = database.number("SELECT min(id) FROM queuety_jobs");
        jvm.run(node -> node.keep(QueuetyApplication.withoutWorker(node.pool(url))));
        Meter meter = lab.meter(database, jvm);
        jvm.run(node -> {
            QueuetyJobRepository jobs =
                    node.kept(ConfigurableApplicationContext.class).getBean(QueuetyJobRepository.class);
            List<CompletableFuture<Job>> waits = LongStream.range(first, first + waiters)
                    .mapToObj(jobs::whenFinished)
                    .toList();
            Lab.pause(WAIT);
            if (waits.stream().anyMatch(CompletableFuture::isDone)) {
                throw new IllegalStateException("A caller did not have to wait.");
            }
        });
        double statements = requireNonNull(meter.stop(1).get(Measure.STATEMENTS));
        jvm.run(Node::stop);
        return statements;
    }
}
