package io.queuety.benchmark.trial;

import static java.util.Objects.requireNonNull;

import io.queuety.JobBatchRequest;
import io.queuety.JobRequest;
import io.queuety.QueuetyBatches;
import io.queuety.QueuetyTemplate;
import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.contender.Probe;
import io.queuety.benchmark.contender.QueuetyApplication;
import io.queuety.benchmark.contender.QueuetyHandlers;
import io.queuety.benchmark.contender.Workload;
import io.queuety.benchmark.database.Database;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** Times how long after a no-op job's start its batch's callback starts, or the job that waits for it. Two processes work. */
public record FollowUp() implements Trial {

    public static final Measure CALLBACK = new Measure("callback", "ms", false);
    public static final Measure DEPENDENT = new Measure("dependent", "ms", false);

    private static final int PAIRS = 40;
    private static final Duration APART = Duration.ofMillis(70);

    @Override
    public String name() {
        return "follow-up";
    }

    @Override
    public Contender contender() {
        return Contender.QUEUETY;
    }

    @Override
    public Map<Measure, Double> run(Lab lab) {
        Database database = lab.database(contender(), Fixture.EMPTY);
        Workers workers = new Workers(lab, contender(), 2, database, Workload.NO_OP.timed());
        workers.start();
        String url = database.url();
        lab.dispatcher(contender()).run(node -> {
            try (var application = QueuetyApplication.withoutWorker(node.pool(url))) {
                dispatch(application.getBean(QueuetyTemplate.class), application.getBean(QueuetyBatches.class));
            }
        });
        workers.awaitDone(2L * PAIRS);
        Map<Long, Long> starts =
                workers.starts().stream().collect(Collectors.toMap(Probe.Start::payload, Probe.Start::micros));
        workers.stop();
        database.empty();
        return Map.of(CALLBACK, slowest(starts, 0), DEPENDENT, slowest(starts, 1));
    }

    private static void dispatch(QueuetyTemplate queuety, QueuetyBatches batches) {
        for (int pair = 0; pair < PAIRS; pair++) {
            JobRequest first = JobRequest.of(QueuetyHandlers.name(0), pair)
                    .delay(APART.multipliedBy(pair).plusSeconds(1));
            JobRequest second = JobRequest.of(QueuetyHandlers.name(0), PAIRS + pair);
            if (pair % 2 == 0) {
                batches.dispatch(JobBatchRequest.of(List.of(first)).onSuccess(second));
            } else {
                queuety.dispatch(second.after(queuety.dispatch(first)));
            }
        }
    }

    private static double slowest(Map<Long, Long> starts, int parity) {
        return LongStream.range(0, PAIRS)
                        .filter(pair -> pair % 2 == parity)
                        .map(pair -> requireNonNull(starts.get(PAIRS + pair)) - requireNonNull(starts.get(pair)))
                        .max()
                        .orElseThrow()
                / 1e3;
    }
}
