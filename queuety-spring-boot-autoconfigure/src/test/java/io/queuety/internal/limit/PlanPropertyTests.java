package io.queuety.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.model.Model;
import io.queuety.model.Model.Rule;
import io.queuety.model.Model.Work;
import io.queuety.model.Workloads;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class PlanPropertyTests {

    private static final long MINUTE = 60 * Micros.SECOND;
    private static final long EPOCH = 1_000_000 * MINUTE;

    @Property(seed = "20261226", tries = 200)
    void aJobStartsOnlyWithRoomAndOneWithRoomStarts(
            @ForAll("rules") List<Rule> rules, @ForAll("work") List<Work> work) {
        Model model = new Model(rules);
        Map<Long, Work> waiting = new TreeMap<>();
        work.forEach(job -> waiting.put((long) waiting.size(), job));

        for (long minute = 0; !waiting.isEmpty(); minute += 5) {
            long now = minute;
            assertThat(now).as("every job starts in the end").isLessThan(10_000);
            List<Line> lines = lines(model, waiting, now);
            Plan plan = Plan.of(lines, 100, 100, 0);
            plan.oversized()
                    .forEach(pick -> assertThat(
                                    model.neverFits(waiting.remove(pick.job().id())))
                            .isTrue());
            for (Plan.Pick pick : plan.picks()) {
                Work job = waiting.remove(pick.job().id());
                assertThat(model.hasRoom(job, now))
                        .as("%s has room at %d", job, now)
                        .isTrue();
                model.start(job, now);
            }
            List<Work> firsts = lines.stream()
                    .filter(line -> !line.refusedBy().isEmpty())
                    .map(line -> waiting.get(line.first().id()))
                    .toList();
            assertThat(lines).noneMatch(Line::open);
            assertThat(firsts).noneMatch(job -> model.neverFits(job) || model.mustStart(job, firsts, now));
            assertThat(plan.picks())
                    .map(pick -> pick.line().lane().priority())
                    .isSortedAccordingTo(Comparator.reverseOrder());
        }
        model.assertBound();
    }

    @Provide
    Arbitrary<List<Rule>> rules() {
        return Workloads.rules();
    }

    @Provide
    Arbitrary<List<Work>> work() {
        return Workloads.work(90);
    }

    private static List<Line> lines(Model model, Map<Long, Work> waiting, long now) {
        Map<List<Object>, List<Candidate>> due = new LinkedHashMap<>();
        waiting.forEach((id, job) -> {
            if (job.due() <= now) {
                due.computeIfAbsent(List.of(job.handler(), job.key(), job.priority()), line -> new ArrayList<>())
                        .add(new Candidate(id, job.due(), job.cost()));
            }
        });
        Map<Quota, Gauge> gauges = new HashMap<>();
        Map<String, Line.Source> sources = new HashMap<>();
        return due.values().stream()
                .map(jobs -> {
                    Work job = waiting.get(jobs.get(0).id());
                    return new Line(
                            new Lane(
                                    0,
                                    job.handler(),
                                    "",
                                    job.priority(),
                                    null,
                                    !job.key().isEmpty()),
                            job.key(),
                            sources.computeIfAbsent(
                                    job.handler(), handler -> new Line.Source("all", new Turn(0), Set.of())),
                            new Turn(0),
                            Line.Use.START,
                            model.rulesOf(job.handler()).stream()
                                    .map(rule -> gauge(model, rule, job.key(), now))
                                    .map(fresh -> gauges.computeIfAbsent(fresh.quota(), quota -> fresh))
                                    .toList(),
                            jobs,
                            false);
                })
                .toList();
    }

    private static Gauge gauge(Model model, Rule rule, String key, long now) {
        Quota quota = new Quota(
                rule.name(),
                List.of(),
                rule.limit().perKey() ? key : null,
                rule.limit(),
                rule.concurrency(),
                rule.limit().max());
        return new Gauge(
                quota,
                EPOCH + now * MINUTE,
                model.used(rule, key, now),
                model.running(rule, key, now),
                model.last(rule, key)
                        .map(run -> new Gauge.Pace(
                                EPOCH + run.start() * MINUTE,
                                quota.amount(run.work().cost())))
                        .orElse(Gauge.Pace.NONE));
    }
}
