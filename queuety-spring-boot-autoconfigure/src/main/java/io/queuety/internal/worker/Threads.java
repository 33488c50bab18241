package io.queuety.internal.worker;

import io.queuety.internal.admission.Capacity;
import java.util.Collections;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.PriorityBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** The handlers' threads, and the claims that they have or are about to get. */
final class Threads {

    private record Task(Run job, long number, Consumer<Run> work) implements Runnable, Comparable<Task> {

        @Override
        public void run() {
            work.accept(job);
        }

        @Override
        public int compareTo(Task other) {
            int order = other.job.claim().priority().compareTo(job.claim().priority());
            return order != 0 ? order : Long.compare(number, other.number);
        }
    }

    private final int size;
    private final ThreadPoolExecutor executor;
    private final Set<Run> runs = ConcurrentHashMap.newKeySet();
    private final AtomicInteger busy = new AtomicInteger();
    private final Prefetch prefetch = new Prefetch();
    private final Consumer<Run> work;
    private final Runnable onFreed;
    private long submitted;
    private volatile int slow;
    private volatile int stuck;

    /** Calls {@code onFreed} each time that a claim leaves. */
    Threads(int size, ThreadFactory factory, Consumer<Run> work, Runnable onFreed) {
        this.size = size;
        this.executor = new ThreadPoolExecutor(
                size,
                2 * size,
                0,
                TimeUnit.SECONDS,
                new PriorityBlockingQueue<>(),
                factory,
                new ThreadPoolExecutor.DiscardPolicy());
        this.work = work;
        this.onFreed = onFreed;
    }

    int busy() {
        return busy.get();
    }

    /** Returns the claims that wait for a thread or have one. */
    Set<Run> runs() {
        return Collections.unmodifiableSet(runs);
    }

    Capacity capacity() {
        int free = size + stuck - runs.size();
        return new Capacity(
                Math.max(0, free),
                Math.max(0, free + prefetch.jobs(Math.max(0, size + stuck - slow))),
                prefetch.veryShort());
    }

    /** Returns whether a claim is worth its round trips: a thread is free, or half of the prefetched jobs have started. */
    boolean hungry() {
        int free = size + stuck - runs.size();
        int ahead = prefetch.jobs(Math.max(0, size + stuck - slow));
        return free > 0 || (ahead > 1 && -free <= ahead / 2);
    }

    void submit(Run run) {
        runs.add(run);
        executor.execute(new Task(run, submitted++, this::execute));
    }

    /** Takes back the waiting claims that match. */
    void withdraw(Predicate<Run> which, Consumer<Run> withdrawn) {
        for (Run run : runs) {
            if (which.test(run) && run.withdraw()) {
                withdrawn.accept(run);
                leave(run);
            }
        }
    }

    /** Notes the threads in long runs. Those that ignore their interrupt are replaced, up to as many as the pool has. */
    void note(int slow, int stuck) {
        this.slow = slow;
        int replaced = Math.min(size, stuck);
        if (replaced != this.stuck) {
            executor.setCorePoolSize(size + replaced);
            this.stuck = replaced;
            onFreed.run();
        }
    }

    void shutdown() {
        executor.shutdown();
    }

    private void execute(Run run) {
        if (!run.take()) {
            return;
        }
        busy.incrementAndGet();
        long began = System.nanoTime();
        try {
            work.accept(run);
        } finally {
            long now = System.nanoTime();
            prefetch.ran(now - began, now);
            busy.decrementAndGet();
            leave(run);
        }
    }

    private void leave(Run run) {
        runs.remove(run);
        onFreed.run();
    }
}
