package io.queuety.benchmark.contender;

import io.queuety.HandlerConfig;
import io.queuety.JobContext;
import io.queuety.JobHandler;
import io.queuety.Limit;
import io.queuety.NonRetryableException;
import io.queuety.QueuetyHandler;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import net.bytebuddy.ByteBuddy;
import net.bytebuddy.description.annotation.AnnotationDescription;
import org.springframework.context.support.GenericApplicationContext;

/** A workload's handlers, as beans. */
public final class QueuetyHandlers {

    /** The handler whose limit is one job an hour. */
    public static final String HELD = "held";

    /** The payload of a job that fails for good. */
    public static final long FAILING = -1;

    private static final Map<String, Class<? extends Probed>> CLASSES = new ConcurrentHashMap<>();

    public static class Probed implements JobHandler<Long> {

        private final Probe probe;
        private final HandlerConfig config;

        public Probed(Probe probe, HandlerConfig config) {
            this.probe = probe;
            this.config = config;
        }

        @Override
        public void handle(Long payload, JobContext job) {
            probe.run(payload);
            if (payload == FAILING) {
                throw new NonRetryableException("Fails on purpose, to be copied as a failed job.");
            }
        }

        @Override
        public HandlerConfig config() {
            return config;
        }
    }

    private QueuetyHandlers() {}

    public static String name(long index) {
        return "job-" + index;
    }

    static void register(GenericApplicationContext context, Workload workload, Probe probe) {
        Workload.Quota quota = workload.quota();
        HandlerConfig config = quota == null
                ? HandlerConfig.defaults()
                : HandlerConfig.defaults()
                        .rateLimit(Limit.of(quota.max(), quota.window())
                                .countFrom(quota.countFrom())
                                .perKey(workload.keys() > 0));
        for (int i = 0; i < workload.handlers(); i++) {
            context.registerBean(name(i), annotated(name(i)), probe, config);
        }
        if (workload.held()) {
            context.registerBean(
                    HELD, annotated(HELD), probe, HandlerConfig.defaults().rateLimit(1, Duration.ofHours(1)));
        }
    }

    /** A handler is named by its annotation, so 200 handlers take 200 classes. */
    private static Class<? extends Probed> annotated(String name) {
        return CLASSES.computeIfAbsent(
                name,
                value -> new ByteBuddy()
                        .subclass(Probed.class)
                        .annotateType(AnnotationDescription.Builder.ofType(QueuetyHandler.class)
                                .define("value", value)
                                .build())
                        .make()
                        .load(Probed.class.getClassLoader())
                        .getLoaded());
    }
}
