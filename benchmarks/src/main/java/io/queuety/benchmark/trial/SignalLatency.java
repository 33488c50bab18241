package io.queuety.benchmark.trial;

import static java.util.Objects.requireNonNull;

import io.queuety.QueuetyTemplate;
import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.contender.Probe;
import io.queuety.benchmark.contender.QueuetyApplication;
import io.queuety.benchmark.contender.QueuetyHandlers;
import io.queuety.benchmark.contender.Workload;
import io.queuety.benchmark.database.Database;
import io.queuety.benchmark.process.Jvm;
import io.queuety.benchmark.process.Node;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongUnaryOperator;
import org.springframework.context.ConfigurableApplicationContext;

/** Takes the median time from before a signal to the start of the job that awaits it in another, idle process, as {@link Latency} does. */
public record SignalLatency() implements Trial {

    private static final Workload AWAITING =
            Workload.NO_OP.using(Workload.Feature.AWAIT).timed();

    @Override
    public String name() {
        return "signal";
    }

    @Override
    public Contender contender() {
        return Contender.QUEUETY;
    }

    @Override
    public Map<Measure, Double> run(Lab lab) {
        return measure(lab, Latency.JOBS, Latency.SHORTEST_SPAN);
    }

    @Override
    public void warmUp(Lab lab) {
        measure(lab, lab.scaled(1_000), Duration.ofSeconds(2));
    }

    private Map<Measure, Double> measure(Lab lab, int jobs, Duration span) {
        Database database = lab.database(contender(), Fixture.EMPTY);
        String url = database.url();
        new Seeding(lab, contender(), database).fill(AWAITING, jobs);
        Workers workers = new Workers(lab, contender(), 1, database, AWAITING);
        workers.start();
        workers.awaitDone(jobs);
        Jvm jvm = lab.dispatcher(contender());
        jvm.run(node -> node.keep(QueuetyApplication.withoutWorker(node.pool(url))));

        Meter meter = lab.meter(database, workers.first());
        long meanGap = span.toNanos() / jobs;
        Map<Long, long[]> sent = jvm.call(node -> {
            QueuetyTemplate queuety =
                    node.kept(ConfigurableApplicationContext.class).getBean(QueuetyTemplate.class);
            Map<Long, long[]> spans = new HashMap<>();
            for (long job = 0; job < jobs; job++) {
                Latency.pauseAbout(meanGap);
                long begin = Probe.micros();
                queuety.signal(QueuetyHandlers.signal(job), job);
                spans.put(job, new long[] {begin, Probe.micros()});
            }
            return spans;
        });
        workers.awaitDone(2L * jobs);
        Map<Measure, Double> figures = meter.stop(jobs);
        figures.put(Measure.TIME, medianSince(workers, jobs, job -> requireNonNull(sent.get(job))[0]));
        figures.put(Measure.AFTER_COMMIT, medianSince(workers, jobs, job -> requireNonNull(sent.get(job))[1]));

        jvm.run(Node::stop);
        workers.stop();
        database.empty();
        return figures;
    }

    /** Leaves out the jobs' first runs, which end at the await. */
    private static double medianSince(Workers workers, int jobs, LongUnaryOperator instant) {
        return Spread.of(workers.starts().stream()
                        .skip(jobs)
                        .map(start -> (start.micros() - instant.applyAsLong(start.payload())) / 1e3)
                        .toList())
                .median();
    }
}
