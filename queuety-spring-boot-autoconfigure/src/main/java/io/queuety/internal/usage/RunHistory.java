package io.queuety.internal.usage;

import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Summaries.PastRun;
import io.queuety.internal.store.Summaries.RunningRow;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** What the last runs under each name say of the next: how long they take, and how much of their cost they report. */
final class RunHistory {

    /** What to suppose of a run where the history says nothing. A forecast holds only if both give about the same. */
    enum Guess {
        SHORT,
        LONG
    }

    private static final long LONG_RUN = 60 * Micros.SECOND;

    private final long now;
    private final Map<String, List<PastRun>> runs;
    private final List<RunningRow> running;
    private final Map<List<?>, String> handlers;

    private RunHistory(
            long now, Map<String, List<PastRun>> runs, List<RunningRow> running, Map<List<?>, String> handlers) {
        this.now = now;
        this.runs = runs;
        this.running = running;
        this.handlers = handlers;
    }

    static RunHistory of(long now, Map<String, List<PastRun>> runs, List<RunningRow> running) {
        Map<List<?>, String> handlers = new HashMap<>();
        running.stream().filter(run -> !run.permit()).forEach(run -> handlers.put(claimOf(run), run.name()));
        return new RunHistory(now, runs, running, handlers);
    }

    long length(String name, Guess guess) {
        if (!past(name).isEmpty()) {
            return (long) lengths(name).average().orElseThrow();
        }
        long soFar = running.stream()
                .filter(run -> run.name().equals(name))
                .mapToLong(run -> now - run.since())
                .reduce(0, Math::max);
        return guess == Guess.SHORT ? soFar : 2 * soFar + LONG_RUN;
    }

    /** Returns when a run is expected to end, from the past runs that took longer than it has so far. */
    long end(RunningRow run, Guess guess) {
        String name = handlerOf(run);
        long age = now - run.since();
        if (past(name).isEmpty()) {
            return guess == Guess.SHORT ? now : now + age + LONG_RUN;
        }
        long longest = lengths(name).max().orElseThrow();
        if (age >= longest) {
            return guess == Guess.SHORT ? now : now + Math.max(0, 2 * age - 3 * longest);
        }
        return run.since()
                + (long) lengths(name).filter(length -> length > age).average().orElseThrow();
    }

    /** A permit that began with a job is one of that job's places, and ends with it. Any other has its own name. */
    String handlerOf(RunningRow run) {
        return run.permit() ? handlers.getOrDefault(claimOf(run), run.name()) : run.name();
    }

    /** Returns what the runs under a name have reported, as a share of the cost that they started with. */
    double reportedShare(String name) {
        double estimated =
                past(name).stream().mapToDouble(PastRun::estimatedCost).sum();
        return estimated == 0
                ? 1
                : past(name).stream().mapToDouble(PastRun::cost).sum() / estimated;
    }

    /** Returns when a handler last had a turn, or one of its keys unless that is null. Returns 0 if none is known. */
    long lastStart(String handler, @Nullable String key) {
        return LongStream.concat(
                        past(handler).stream()
                                .filter(run -> key == null || run.key().equals(key))
                                .mapToLong(PastRun::startedAt),
                        running.stream()
                                .filter(run -> run.name().equals(handler)
                                        && (key == null || run.key().equals(key)))
                                .mapToLong(RunningRow::since))
                .reduce(0, Math::max);
    }

    /** Says what must be guessed about these handlers' runs and the running ones, if anything. */
    Optional<String> gap(Collection<String> handlers) {
        Optional<String> neverRun = handlers.stream()
                .filter(handler -> past(handler).isEmpty())
                .findFirst()
                .map(RunHistory::neverRun);
        return neverRun.or(() -> running.stream()
                .filter(run -> end(run, Guess.LONG) - end(run, Guess.SHORT) > Micros.SECOND / 10)
                .min(Comparator.comparing(RunningRow::permit).thenComparingLong(RunningRow::since))
                .map(this::handlerOf)
                .map(name -> past(name).isEmpty()
                        ? neverRun(name)
                        : "A run of '" + name.strip() + "' is taking longer than any of its last runs."));
    }

    private static String neverRun(String name) {
        return "No run of '" + name.strip() + "' has ended yet, so it is not known how long one takes.";
    }

    private static List<?> claimOf(RunningRow run) {
        return List.of(run.lease(), run.key(), run.claimedAt());
    }

    private LongStream lengths(String name) {
        return past(name).stream().mapToLong(PastRun::length);
    }

    private List<PastRun> past(String name) {
        return runs.getOrDefault(name, List.of());
    }
}
