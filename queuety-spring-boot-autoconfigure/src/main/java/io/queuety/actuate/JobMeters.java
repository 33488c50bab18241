package io.queuety.actuate;

import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.Timer;
import io.queuety.Outcome;
import io.queuety.internal.handler.JobListener;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** Counts and times what this process does. It keeps its meters, since looking one up costs more than using it. */
final class JobMeters implements JobListener {

    private final MeterRegistry registry;
    private final Map<Source, Counter> dispatches = new ConcurrentHashMap<>();
    private final Map<Source, RunTimers> runs = new ConcurrentHashMap<>();

    JobMeters(MeterRegistry registry) {
        this.registry = registry;
    }

    @Override
    public void dispatched(String handler, String queue, int jobs) {
        dispatches
                .computeIfAbsent(
                        new Source(handler, queue),
                        source -> Counter.builder("queuety.jobs.dispatched")
                                .description("Jobs that this process dispatched and committed")
                                .tags(source.tags())
                                .register(registry))
                .increment(jobs);
    }

    @Override
    public void ran(String handler, String queue, Outcome outcome, Duration waited, Duration took) {
        RunTimers timers = runs.computeIfAbsent(new Source(handler, queue), RunTimers::new);
        timers.waits.record(waited);
        timers.byOutcome.computeIfAbsent(outcome, timers::register).record(took);
    }

    private record Source(String handler, String queue) {
        Tags tags() {
            return Tags.of("handler", handler, "queue", queue);
        }
    }

    private final class RunTimers {

        final Source source;
        final Timer waits;
        final Map<Outcome, Timer> byOutcome = new ConcurrentHashMap<>();

        RunTimers(Source source) {
            this.source = source;
            this.waits = Timer.builder("queuety.job.wait")
                    .description("Time from a job's due time to its start")
                    .tags(source.tags())
                    .register(registry);
        }

        Timer register(Outcome outcome) {
            return Timer.builder("queuety.job.run")
                    .description("Time that a run took")
                    .tags(source.tags().and("outcome", outcome.name().toLowerCase(Locale.ROOT)))
                    .register(registry);
        }
    }
}
