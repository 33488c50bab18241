package io.queuety.contract;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobRequest;
import io.queuety.Limit;
import io.queuety.LogEntry;
import io.queuety.model.Model;
import io.queuety.model.Model.Rule;
import io.queuety.model.Model.Work;
import io.queuety.model.Workloads;
import io.queuety.support.LeanApplication;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

/** Random limits and jobs through the whole engine, beside the reference model. */
class EnginePropertyTests {

    @Property(seed = "20261226", tries = 25, shrinking = ShrinkingMode.OFF)
    void theEngineStartsWhatTheModelAllowsAndLeavesNothingThatMustStart(
            @ForAll("rules") List<Rule> rules, @ForAll("work") List<Work> work) {
        Model model = new Model(rules);
        try (ScratchDatabase database = TestDatabase.H2.create();
                App app = new App(LeanApplication.start(Script.class, database.url(), properties(rules)))) {
            Map<Long, Work> waiting = new LinkedHashMap<>();
            Workloads.HANDLERS.forEach(handler -> app.script().on(handler, (payload, job) -> {
                Work planned = waiting.get(job.id());
                model.rulesOf(planned)
                        .forEach(rule -> job.reportRemaining(
                                rule.name(), planned.remaining(), Duration.ofMinutes(Model.REPORT_LIFE)));
                if (planned.fails()) {
                    throw new IllegalStateException("as planned");
                }
            }));
            // The model's minute 0, at which every limit resets.
            long twoHours = Duration.ofHours(2).toMillis();
            app.tester().advance(Duration.ofMillis(twoHours - Instant.now().toEpochMilli() % twoHours + 1_000));
            for (long minute = 0; minute <= 300; minute += 5) {
                long now = minute;
                work.stream()
                        .filter(job -> job.due() == now && !model.neverFits(job))
                        .forEach(job -> waiting.put(app.dispatch(request(model, job)), job));
                for (LogEntry run : app.drain()) {
                    Work job = waiting.remove(run.jobId());
                    assertThat(model.hasRoom(job, now))
                            .as("%s has room at %d", job, now)
                            .isTrue();
                    if (job.fails() && model.onTrial(job)) {
                        waiting.put(run.jobId(), job);
                    }
                    model.start(job, now);
                }
                assertThat(firstOfEachLine(model, waiting))
                        .as("at %d", now)
                        .noneMatch(job -> model.mustStart(job, waiting.values(), now));
                for (Rule rule : rules) {
                    assertThat(app.limiter().status(rule.name(), "k").used()).isEqualTo(model.used(rule, "k", now));
                }
                app.tester().advance(Duration.ofMinutes(5));
            }
        }
        model.assertBound();
    }

    @Provide
    Arbitrary<List<Rule>> rules() {
        return Workloads.rules(true);
    }

    @Provide
    Arbitrary<List<Work>> work() {
        return Workloads.work(0);
    }

    private static Collection<Work> firstOfEachLine(Model model, Map<Long, Work> waiting) {
        return waiting.values().stream()
                .collect(Collectors.toMap(
                        job -> List.of(
                                job.handler(),
                                job.key(),
                                job.priority(),
                                model.named(job),
                                job.units().isEmpty()),
                        job -> job,
                        (first, later) -> first))
                .values();
    }

    private static JobRequest request(Model model, Work job) {
        JobRequest request = JobRequest.of(job.handler(), "")
                .priority(job.priority())
                .cost(job.cost())
                .limits(model.named(job).toArray(String[]::new))
                .maxAttempts(1);
        for (Map.Entry<String, Long> unit : job.units().entrySet()) {
            request = request.cost(unit.getKey(), unit.getValue());
        }
        return job.key().isEmpty() ? request : request.key(job.key());
    }

    private static String[] properties(List<Rule> rules) {
        List<String> properties = new ArrayList<>(List.of("logging.level.root=off", "queuety.worker.enabled=false"));
        for (Rule rule : rules) {
            Limit limit = rule.limit();
            Map.of(
                            "max",
                            limit.max(),
                            limit.resets().isPresent() ? "resets" : "window",
                            limit.resets().orElse(limit.window().toString()),
                            "reserve",
                            limit.reserve(),
                            "count-from",
                            limit.countFrom(),
                            "count-failures",
                            limit.countFailures(),
                            "paced",
                            limit.paced(),
                            "per-key",
                            limit.perKey(),
                            "weighted",
                            limit.weighted())
                    .forEach((setting, value) ->
                            properties.add("queuety.limits." + rule.name() + "." + setting + "=" + value));
            limit.unit().ifPresent(unit -> properties.add("queuety.limits." + rule.name() + ".unit=" + unit));
            if (rule.breaker() > 0) {
                properties.add("queuety.limits." + rule.name() + ".breaker.failures=" + rule.breaker());
                properties.add("queuety.limits." + rule.name() + ".breaker.pause=" + Model.BREAKER_PAUSE + "m");
            }
        }
        for (String handler : Workloads.HANDLERS) {
            properties.add("queuety.handlers." + handler + ".limits="
                    + rules.stream()
                            .filter(rule -> rule.handlers().contains(handler))
                            .map(Rule::name)
                            .collect(Collectors.joining(",")));
        }
        return properties.toArray(String[]::new);
    }
}
