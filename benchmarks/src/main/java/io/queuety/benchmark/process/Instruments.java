package io.queuety.benchmark.process;

import static java.util.Objects.requireNonNull;

import com.sun.management.GarbageCollectionNotificationInfo;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import javax.management.Notification;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;
import jdk.jfr.Configuration;
import jdk.jfr.Recording;
import org.jspecify.annotations.Nullable;

/** Watches a child JVM from inside. */
public final class Instruments {

    private final List<String> heapPools = ManagementFactory.getMemoryPoolMXBeans().stream()
            .filter(pool -> pool.getType() == MemoryType.HEAP)
            .map(MemoryPoolMXBean::getName)
            .toList();
    private final AtomicLong peakHeap = new AtomicLong();
    private @Nullable Recording recording;

    Instruments() {
        ManagementFactory.getGarbageCollectorMXBeans()
                .forEach(collector -> ((NotificationEmitter) collector)
                        .addNotificationListener((notification, unused) -> collected(notification), null, null));
    }

    private void collected(Notification notification) {
        var pools = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData())
                .getGcInfo()
                .getMemoryUsageAfterGc();
        long used = heapPools.stream()
                .mapToLong(pool -> requireNonNull(pools.get(pool)).getUsed())
                .sum();
        peakHeap.accumulateAndGet(used, Math::max);
    }

    /** Forgets the garbage of earlier trials, and starts a flight recording if there is a file for it. */
    public void start(@Nullable String recordingFile) throws IOException, ParseException {
        System.gc();
        peakHeap.set(Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory());
        if (recordingFile != null) {
            recording = new Recording(Configuration.getConfiguration("profile"));
            recording.enable("jdk.ExecutionSample").withPeriod(Duration.ofMillis(2));
            recording.setDestination(Path.of(recordingFile));
            recording.start();
        }
    }

    /** Returns the most bytes that a collection has left in the heap since the start. */
    public long stop() {
        if (recording != null) {
            recording.stop();
            recording = null;
        }
        return peakHeap.get();
    }
}
