package io.queuety.benchmark.contender;

import java.io.Serializable;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/** The body of every contender's handler. It counts runs from inside, so no contender reports on itself. */
public final class Probe {

    public record Start(long payload, long micros) implements Serializable {}

    private final Workload.Runs runs;
    private final AtomicLong count = new AtomicLong();
    private final Queue<Start> starts = new ConcurrentLinkedQueue<>();
    private volatile long firstStart = Long.MAX_VALUE;

    public Probe(Workload.Runs runs) {
        this.runs = runs;
    }

    /** Returns the time on the clock that all processes of a machine share. */
    public static long micros() {
        return ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    }

    void run(long payload) {
        if (runs.timed()) {
            starts.add(new Start(payload, micros()));
        }
        if (count.getAndIncrement() == 0) {
            firstStart = micros();
        }
        if (runs.longestMillis() > 0) {
            try {
                Thread.sleep(ThreadLocalRandom.current().nextInt(runs.shortestMillis(), runs.longestMillis() + 1));
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    /** Takes what a handler in another process has counted. */
    void report(long runs, long first) {
        firstStart = first;
        count.set(runs);
    }

    public long count() {
        return count.get();
    }

    /** Returns when the first run started, or {@link Long#MAX_VALUE} if none has. */
    public long firstStart() {
        return firstStart;
    }

    public List<Start> starts() {
        return List.copyOf(starts);
    }
}
