package io.queuety.internal.worker;

import io.queuety.internal.registry.LimitRegistry;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts the threads of the queues that have a cap. */
final class QueueThreads {

    private final Map<String, Integer> caps;
    private final LimitRegistry registry;
    private final Map<RunningJob, String> queues = new ConcurrentHashMap<>();

    QueueThreads(Map<String, Integer> caps, LimitRegistry registry) {
        this.caps = caps;
        this.registry = registry;
    }

    /** Returns how many more threads each may use. */
    Map<String, Integer> free() {
        Map<String, Integer> free = new HashMap<>(caps);
        queues.values().forEach(queue -> free.computeIfPresent(queue, (same, left) -> Math.max(0, left - 1)));
        return free;
    }

    void add(RunningJob job) {
        if (!caps.isEmpty()) {
            String queue =
                    registry.last().queue(job.claim().handler(), job.claim().queue());
            if (caps.containsKey(queue)) {
                queues.put(job, queue);
            }
        }
    }

    /** Returns whether the job's queue has a cap. */
    boolean remove(RunningJob job) {
        return !caps.isEmpty() && queues.remove(job) != null;
    }
}
