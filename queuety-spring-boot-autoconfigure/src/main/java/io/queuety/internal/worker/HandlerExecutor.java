package io.queuety.internal.worker;

import io.queuety.internal.limit.Capacity;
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
final class HandlerExecutor {

    private record Task(RunningJob job, long number, Consumer<RunningJob> work) implements Runnable, Comparable<Task> {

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
    private final QueueThreads queueThreads;
    private final ThreadPoolExecutor executor;
    private final Set<RunningJob> jobs = ConcurrentHashMap.newKeySet();
    private final AtomicInteger busy = new AtomicInteger();
    private final PrefetchSizer prefetch = new PrefetchSizer();
    private Consumer<RunningJob> work = job -> {};
    private Runnable onFreed = () -> {};
    private Runnable onQueueFreed = () -> {};
    private long submitted;
    private volatile int slow;
    private volatile int stuck;

    HandlerExecutor(int size, QueueThreads queueThreads, ThreadFactory factory) {
        this.size = size;
        this.queueThreads = queueThreads;
        this.executor = new ThreadPoolExecutor(
                size,
                2 * size,
                0,
                TimeUnit.SECONDS,
                new PriorityBlockingQueue<>(),
                factory,
                new ThreadPoolExecutor.DiscardPolicy());
    }

    /** Takes what runs a job, what to call each time that a claim leaves, and what too if its queue has a cap. */
    void start(Consumer<RunningJob> work, Runnable onFreed, Runnable onQueueFreed) {
        this.onQueueFreed = onQueueFreed;
        this.work = work;
        this.onFreed = onFreed;
    }

    int busy() {
        return busy.get();
    }

    /** Returns the claims that wait for a thread or have one. */
    Set<RunningJob> jobs() {
        return Collections.unmodifiableSet(jobs);
    }

    Capacity capacity() {
        int free = size + stuck - jobs.size();
        return new Capacity(
                Math.max(0, free),
                Math.max(0, free + prefetch.jobs(Math.max(0, size + stuck - slow))),
                prefetch.veryShort(),
                queueThreads.free());
    }

    /** Returns whether a claim is worth its round trips: a thread is free, or half of the prefetched jobs have started. */
    boolean hungry() {
        int free = size + stuck - jobs.size();
        int ahead = prefetch.jobs(Math.max(0, size + stuck - slow));
        return free > 0 || (ahead > 1 && -free <= ahead / 2);
    }

    /** Takes how many lanes the last round has claimed from. */
    void claimed(long lanes) {
        prefetch.claimed(lanes);
    }

    void submit(RunningJob job) {
        jobs.add(job);
        queueThreads.add(job);
        executor.execute(new Task(job, submitted++, this::execute));
    }

    /** Takes back the waiting claims that match. */
    void withdraw(Predicate<RunningJob> which, Consumer<RunningJob> withdrawn) {
        for (RunningJob job : jobs) {
            if (which.test(job) && job.withdraw()) {
                withdrawn.accept(job);
                leave(job);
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

    private void execute(RunningJob job) {
        if (!job.take()) {
            return;
        }
        busy.incrementAndGet();
        long began = System.nanoTime();
        try {
            work.accept(job);
        } finally {
            long now = System.nanoTime();
            prefetch.ran(now - began, now);
            busy.decrementAndGet();
            leave(job);
        }
    }

    private void leave(RunningJob job) {
        jobs.remove(job);
        if (queueThreads.remove(job)) {
            onQueueFreed.run();
        }
        onFreed.run();
    }
}
