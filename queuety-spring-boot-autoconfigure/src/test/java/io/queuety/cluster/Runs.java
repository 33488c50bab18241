package io.queuety.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.support.Fact;
import io.queuety.support.Journal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The calls that a journal shows to have been made to their end, in the order of their starts. */
record Runs(List<Run> all) {

    static final String START = "start";
    static final String END = "end";

    record Run(Fact start, Fact end) {}

    static Runs in(Journal journal) {
        Map<String, Fact> starts = new HashMap<>();
        List<Run> runs = new ArrayList<>();
        for (Fact fact : journal.facts(START, END)) {
            String caller = fact.pid() + " " + fact.job() + " " + fact.key();
            if (fact.kind().equals(START)) {
                starts.put(caller, fact);
            } else if (starts.containsKey(caller)) {
                runs.add(new Run(starts.remove(caller), fact));
            }
        }
        runs.sort(Comparator.comparingLong(run -> run.start().nanos()));
        return new Runs(runs);
    }

    Runs ofJobs(Collection<Long> ids) {
        Set<Long> wanted = Set.copyOf(ids);
        return where(start -> wanted.contains(start.job()));
    }

    Runs where(Predicate<Fact> start) {
        return new Runs(all.stream().filter(run -> start.test(run.start())).toList());
    }

    List<Fact> starts() {
        return all.stream().map(Run::start).toList();
    }

    Set<Long> pids() {
        return starts().stream().map(Fact::pid).collect(Collectors.toSet());
    }

    /** Asserts the guarantee itself: whichever instant is picked inside each run, no span holds more than max. */
    void assertWithinLimit(long max, Duration window) {
        assertThat(all).as("runs to hold against the limit").isNotEmpty();
        assertThat(fullest(window))
                .as("the most cost in a span shorter than %s, of %d runs", window, all.size())
                .isLessThanOrEqualTo(max);
    }

    /** A run can be in any span that ends between its start and one window after its end. */
    long fullest(Duration window) {
        Map<Long, Long> changes = new TreeMap<>();
        for (Run run : all) {
            changes.merge(run.start().nanos(), run.end().cost(), Long::sum);
            changes.merge(run.end().nanos() + window.toNanos(), -run.end().cost(), Long::sum);
        }
        long most = 0;
        long cost = 0;
        for (long change : changes.values()) {
            cost += change;
            most = Math.max(most, cost);
        }
        return most;
    }
}
