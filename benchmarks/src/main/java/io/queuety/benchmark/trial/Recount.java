package io.queuety.benchmark.trial;

import io.queuety.JobRequest;
import io.queuety.Priority;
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
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.springframework.context.ConfigurableApplicationContext;

/** Takes the longest gap between an unlimited handler's starts, while their worker first counts a window of a million rows. */
public record Recount() implements Trial {

    private static final int JOBS = 12_000;
    private static final long LIMITED = 1;

    @Override
    public String name() {
        return "recount";
    }

    @Override
    public Contender contender() {
        return Contender.QUEUETY;
    }

    @Override
    public Map<Measure, Double> run(Lab lab) {
        Database database = lab.database(contender(), Fixture.MANY_COUNTING);
        String url = database.url();
        Jvm dispatcher = lab.dispatcher(contender());
        dispatcher.run(node -> {
            node.keep(QueuetyApplication.withoutWorker(node.pool(url)));
            queuety(node).rateLimiter().register(QueuetyHandlers.name(0), 2L * Seeding.MILLION, Duration.ofDays(1));
            queuety(node).dispatchAll(Collections.nCopies(JOBS, JobRequest.of(QueuetyHandlers.name(1), 0)));
        });
        Workers workers = new Workers(
                lab,
                contender(),
                1,
                database,
                Workload.NO_OP.handlers(2).runs(5, 5).timed());
        workers.start();
        Lab.pause(Duration.ofMillis(500));
        long from = Probe.micros();
        dispatcher.run(node -> queuety(node)
                .dispatch(JobRequest.of(QueuetyHandlers.name(0), LIMITED).priority(Priority.HIGH)));
        workers.awaitDone(JOBS + 1);
        List<Probe.Start> starts = workers.starts();
        workers.stop();
        dispatcher.run(Node::stop);
        return Map.of(Measure.TIME, longestGap(starts, from) / 1e3);
    }

    /** The count may go on for a moment after the limited job's start, so the gaps are taken up to the last start of all. */
    private static long longestGap(List<Probe.Start> starts, long from) {
        long[] others = starts.stream()
                .filter(start -> start.payload() != LIMITED)
                .mapToLong(Probe.Start::micros)
                .sorted()
                .toArray();
        if (starts.stream().anyMatch(start -> start.micros() > others[others.length - 1])) {
            throw new IllegalStateException("The other jobs ran out before the window was counted.");
        }
        return IntStream.range(1, others.length)
                .filter(i -> others[i] > from)
                .mapToLong(i -> others[i] - others[i - 1])
                .max()
                .orElseThrow();
    }

    private static QueuetyTemplate queuety(Node node) throws Exception {
        return node.kept(ConfigurableApplicationContext.class).getBean(QueuetyTemplate.class);
    }
}
