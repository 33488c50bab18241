package io.queuety.model;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.CountFrom;
import io.queuety.Limit;
import io.queuety.Priority;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** The rule as the manual states it, over a plain list of runs. Its time is in minutes. */
public final class Model {

    /** A limit, and the handlers that name it. A concurrency of 0 is none. */
    public record Rule(String name, Limit limit, int concurrency, Set<String> handlers) {

        public long window() {
            return limit.window().toMinutes();
        }

        long amount(Work work) {
            return limit.weighted() ? work.cost() : 1;
        }

        long allowed(Work work) {
            return limit.max() - (work.privileged() ? 0 : limit.reserve());
        }
    }

    /** A job that is dispatched at a minute, and runs for some. */
    public record Work(String handler, String key, Priority priority, long cost, long due, long length, boolean fails) {

        public boolean privileged() {
            return priority == Priority.HIGH || priority == Priority.URGENT;
        }
    }

    /** A job that has started. */
    public record Run(Work work, long start) {

        long end() {
            return start + work.length();
        }
    }

    private final List<Rule> rules;
    private final List<Run> runs = new ArrayList<>();

    public Model(List<Rule> rules) {
        this.rules = rules;
    }

    public List<Rule> rulesOf(String handler) {
        return rules.stream().filter(rule -> rule.handlers().contains(handler)).toList();
    }

    public void start(Work work, long now) {
        runs.add(new Run(work, now));
    }

    public long used(Rule rule, String key, long now) {
        return runs(rule, key)
                .filter(run -> holdsPlace(rule, run, now))
                .mapToLong(run -> rule.amount(run.work()))
                .sum();
    }

    public int running(Rule rule, String key, long now) {
        return (int) runs(rule, key).filter(run -> run.end() > now).count();
    }

    public Optional<Run> last(Rule rule, String key) {
        return runs(rule, key).reduce((earlier, later) -> later);
    }

    public boolean neverFits(Work work) {
        return rulesOf(work.handler()).stream().anyMatch(rule -> rule.amount(work) > rule.allowed(work));
    }

    public boolean hasRoom(Work work, long now) {
        return rulesOf(work.handler()).stream().allMatch(rule -> hasRoom(rule, work, now));
    }

    /** Returns whether a job has room and need not leave it to one of the others, which may be saving up for a large cost. */
    public boolean mustStart(Work work, Collection<Work> waiting, long now) {
        return hasRoom(work, now)
                && rulesOf(work.handler()).stream()
                        .filter(rule -> rule.limit().weighted())
                        .noneMatch(rule -> waiting.stream()
                                .anyMatch(other -> covers(rule, work.key(), other)
                                        && other.priority().compareTo(work.priority()) >= 0
                                        && !hasRoom(other, now)));
    }

    /** Checks the promise itself, with no use of the rule: no span shorter than a window holds more than its max. */
    public void assertBound() {
        for (Rule rule : rules) {
            for (Run first : runs) {
                long inSpan = runs(rule, first.work().key())
                        .filter(run -> !run.work().fails()
                                && run.start() >= first.start()
                                && run.start() < first.start() + rule.window())
                        .mapToLong(run -> rule.amount(run.work()))
                        .sum();
                assertThat(inSpan)
                        .as("%s from minute %d", rule, first.start())
                        .isLessThanOrEqualTo(rule.limit().max());
            }
        }
    }

    private boolean hasRoom(Rule rule, Work work, long now) {
        boolean inPace = !rule.limit().paced()
                || last(rule, work.key())
                        .map(run -> (now - run.start()) * rule.limit().max() >= rule.amount(run.work()) * rule.window())
                        .orElse(true);
        return inPace
                && used(rule, work.key(), now) + rule.amount(work) <= rule.allowed(work)
                && (rule.concurrency() == 0 || running(rule, work.key(), now) < rule.concurrency());
    }

    private static boolean holdsPlace(Rule rule, Run run, long now) {
        if (run.end() <= now && run.work().fails() && !rule.limit().countFailures()) {
            return false;
        }
        return now < (rule.limit().countFrom() == CountFrom.START ? run.start() : run.end()) + rule.window();
    }

    private Stream<Run> runs(Rule rule, String key) {
        return runs.stream().filter(run -> covers(rule, key, run.work()));
    }

    private static boolean covers(Rule rule, String key, Work work) {
        return rule.handlers().contains(work.handler())
                && (!rule.limit().perKey() || work.key().equals(key));
    }
}
