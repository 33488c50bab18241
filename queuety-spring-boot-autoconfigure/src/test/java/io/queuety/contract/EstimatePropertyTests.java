package io.queuety.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Job;
import io.queuety.JobBatch;
import io.queuety.JobBatchId;
import io.queuety.JobBatchRequest;
import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.Priority;
import io.queuety.contract.MovedClockWorker.Run;
import io.queuety.contract.Predictions.Comparison;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Claim;
import io.queuety.support.LeanApplication;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Random limits, threads and backlogs run on the real claim code, and nine estimates in ten are within 20% or 2 s. */
class EstimatePropertyTests {

    private static final List<String> HANDLERS = List.of("a", "b", "c");

    @Test
    void nineEstimatesInTenHold() {
        assertNineInTenHold(1, 12);
    }

    @Test
    @Tag("slow")
    void nineEstimatesInTenHoldOverManySetUps() {
        assertNineInTenHold(101, 100);
    }

    private static void assertNineInTenHold(int firstSeed, int setUps) {
        List<Comparison> all = new ArrayList<>();
        List<String> misses = new ArrayList<>();
        for (int seed = firstSeed; seed < firstSeed + setUps; seed++) {
            for (Comparison comparison : play(new SplittableRandom(seed))) {
                all.add(comparison);
                if (!comparison.holds()) {
                    misses.add("seed " + seed + ": " + comparison);
                }
            }
        }
        assertThat(all).filteredOn(wait -> wait.happened() > 20).hasSizeGreaterThan(all.size() / 2);
        assertThat(misses).hasSizeLessThanOrEqualTo(all.size() / 10);
    }

    private static List<Comparison> play(SplittableRandom random) {
        try (ScratchDatabase database = TestDatabase.H2.create();
                App app = new App(LeanApplication.start(Script.class, database.url(), properties(random)))) {
            MovedClockWorker worker =
                    MovedClockWorker.join(app, oneOf(random, 2, 4, 8, 16), Duration.ofSeconds(1), runs(random));
            // The same set-up meets the same resets, whenever the test runs.
            worker.idleFor(Micros.duration(600 * Micros.SECOND - worker.now() % (600 * Micros.SECOND)));
            worker.runUntilEnded(HANDLERS.stream()
                    .flatMap(handler ->
                            app.dispatch(8, JobRequest.of(handler, "").cost(10)).stream())
                    .toList());
            JobBatchId batch = app.batches().dispatch(JobBatchRequest.of(jobs(random)));
            for (int more = random.nextInt(1, 4); more > 0; more--) {
                worker.runFor(Duration.ofSeconds(random.nextInt(4)));
                app.queuety().dispatchAll(jobs(random));
            }
            if (random.nextInt(4) == 0) {
                app.limiter().pauseFor(oneOf(random, "a", "b", "x"), Duration.ofSeconds(random.nextInt(20, 120)));
            }
            worker.runFor(Duration.ofSeconds(random.nextInt(1, 20)));
            return predict(app, worker, batch, random).play();
        }
    }

    private static Predictions predict(App app, MovedClockWorker worker, JobBatchId batch, SplittableRandom random) {
        Predictions predictions = new Predictions(app, worker);
        List<Job> waiting = app.jobs().search(JobQuery.all().status(JobStatus.PENDING), 0, 1_000);
        for (int i = 0; i < 5 && !waiting.isEmpty(); i++) {
            predictions.start(waiting.get(random.nextInt(waiting.size())).id());
        }
        Instant now = Micros.instant(worker.now());
        waiting.stream()
                .filter(job -> job.runAt().isBefore(now))
                .collect(Collectors.groupingBy(Job::handler, Collectors.mapping(Job::id, Collectors.toList())))
                .forEach(predictions::drain);
        JobBatch state = app.batch(batch);
        return state.waiting() + state.running() == 0 ? predictions : predictions.finish(batch);
    }

    /** A handler's runs differ by up to 30% from their mean length, and by up to 10% in what they report. */
    private static Function<Claim, Run> runs(SplittableRandom random) {
        Map<String, Integer> seconds = new HashMap<>();
        HANDLERS.forEach(handler -> seconds.put(handler, oneOf(random, 1, 2, 6, 20)));
        double reported = oneOf(random, 1.0, 0.9, 0.5, 0.3);
        long seed = random.nextLong();
        return claim -> {
            SplittableRandom own = new SplittableRandom(seed + claim.id());
            return new Run(
                    Duration.ofMillis((long) (seconds.get(claim.handler()) * own.nextDouble(700, 1_300))),
                    reported == 1 ? 1 : reported * own.nextDouble(0.9, 1.1));
        };
    }

    private static List<JobRequest> jobs(SplittableRandom random) {
        JobRequest job = JobRequest.of(oneOf(random, "a", "b", "c"), "")
                .priority(
                        oneOf(random, Priority.LOW, Priority.NORMAL, Priority.NORMAL, Priority.NORMAL, Priority.HIGH));
        JobRequest kind = switch (random.nextInt(8)) {
            case 0, 1 -> job.limits("z");
            case 2 -> job.delay(Duration.ofSeconds(random.nextInt(60, 100)));
            case 3 -> job.rateLimit(random.nextInt(3, 10), Duration.ofSeconds(20));
            default -> job;
        };
        int keys = oneOf(random, 0, 1, 3, 6);
        return Stream.generate(() -> {
                    JobRequest weighed = kind.cost(random.nextInt(5, 16)).cost("tokens", random.nextInt(5, 16));
                    // The first keys are the busiest.
                    return keys == 0 ? weighed : weighed.key("k" + random.nextInt(1 + random.nextInt(keys)));
                })
                .limit(random.nextInt(10, 40))
                .toList();
    }

    private static String[] properties(SplittableRandom random) {
        List<String> properties = new ArrayList<>(List.of("worker.enabled=false"));
        for (String limit : List.of("x", "y", "z")) {
            limit(random).forEach(setting -> properties.add("limits." + limit + "." + setting));
        }
        for (String handler : HANDLERS) {
            properties.add("handlers." + handler + ".limits=" + oneOf(random, "", "x", "x", "y", "x,y"));
            if (random.nextInt(5) == 0) {
                properties.add("handlers." + handler + ".concurrency=" + random.nextInt(1, 4));
            }
        }
        return Stream.concat(
                        Stream.of("logging.level.root=off"), properties.stream().map(setting -> "queuety." + setting))
                .toArray(String[]::new);
    }

    private static List<String> limit(SplittableRandom random) {
        String weight = oneOf(random, "weighted=false", "weighted=false", "weighted=true", "unit=tokens");
        int place = weight.equals("weighted=false") ? 1 : 10;
        String window = "window=" + oneOf(random, "10s", "20s", "1m");
        return Stream.concat(
                        Stream.of(
                                weight,
                                "max=" + place * random.nextInt(3, 12),
                                "per-key=" + (random.nextInt(3) == 0),
                                "reserve=" + (random.nextInt(5) == 0 ? place : 0)),
                        switch (random.nextInt(6)) {
                            case 0 -> Stream.of("resets=*/30 * * * * *");
                            case 1 -> Stream.of(window, "paced=true");
                            case 2 -> Stream.of(window, "count-from=start");
                            default -> Stream.of(window);
                        })
                .toList();
    }

    @SafeVarargs
    private static <T> T oneOf(SplittableRandom random, T... choices) {
        return choices[random.nextInt(choices.length)];
    }
}
