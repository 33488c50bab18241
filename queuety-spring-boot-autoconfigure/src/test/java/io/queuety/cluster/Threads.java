package io.queuety.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Runs one task on several threads at once. */
final class Threads {

    interface Task<T> {
        T run(int thread) throws Exception;
    }

    private Threads() {}

    /** Returns each thread's result, or throws the first one's failure. */
    static <T> List<T> run(int count, Task<T> task) throws InterruptedException, ExecutionException {
        CyclicBarrier start = new CyclicBarrier(count);
        List<Callable<T>> calls = new ArrayList<>();
        IntStream.range(0, count)
                .forEach(thread -> calls.add(() -> {
                    start.await();
                    return task.run(thread);
                }));
        ExecutorService threads = Executors.newFixedThreadPool(count);
        try {
            List<T> results = new ArrayList<>();
            for (Future<T> result : threads.invokeAll(calls, 2, TimeUnit.MINUTES)) {
                results.add(result.get());
            }
            return results;
        } finally {
            threads.shutdownNow();
        }
    }
}
