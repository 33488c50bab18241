package io.queuety.internal.jobs;

import io.queuety.JobRequest;
import io.queuety.internal.handler.Handlers;
import io.queuety.internal.handler.Payloads;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.NewJob;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Checks requests and writes their payloads, all before anything is stored. */
public final class RequestChecker {

    private final Handlers handlers;
    private final LimitRegistry registry;
    private final JobLimitsCheck limitsCheck;
    private final Payloads payloads;

    public RequestChecker(Handlers handlers, LimitRegistry registry, JobLimitsCheck limitsCheck, Payloads payloads) {
        this.limitsCheck = limitsCheck;
        this.handlers = handlers;
        this.registry = registry;
        this.payloads = payloads;
    }

    static void checkBatch(Collection<JobRequest> requests) {
        if (requests.size() > Bounds.BATCH_JOBS) {
            throw new IllegalArgumentException("The batch has " + requests.size() + " jobs, and the limit is "
                    + Bounds.BATCH_JOBS + ". Dispatch it in parts.");
        }
    }

    List<NewJob> toJobs(Collection<JobRequest> requests, @Nullable String trace) {
        List<NewJob> jobs = new ArrayList<>(requests.size());
        long bytes = 0;
        for (JobRequest request : requests) {
            byte[] payload = payloads.write(Bounds.name("handler's name", request.handler()), request.payload());
            bytes += payload.length;
            if (bytes > Bounds.BATCH_BYTES) {
                throw new IllegalArgumentException(
                        "The batch's payloads are larger than the limit of 32 MiB in all, after " + jobs.size()
                                + " of its " + requests.size() + " jobs. Dispatch it in parts.");
            }
            NewJob job = toJob(request, trace, new String(payload, StandardCharsets.UTF_8));
            limitsCheck.check(job);
            jobs.add(job);
        }
        return jobs;
    }

    /** Returns a handler's queue, or nothing where no process is known to have it. */
    Optional<String> queueOf(String handler) {
        return Optional.ofNullable(handlers.byName().get(handler))
                .map(local -> local.settings().queue())
                .or(() -> registry.last().handler(handler).map(Declaration.OfHandler::queue));
    }

    private NewJob toJob(JobRequest request, @Nullable String trace, String payload) {
        return new NewJob(
                request.handler(),
                request.queue()
                        .map(queue -> Bounds.name("queue's name", queue))
                        .or(() -> queueOf(request.handler()))
                        .orElse(""),
                request.priority(),
                request.key().map(key -> Bounds.text("key", key)).orElse(""),
                Cost.checked(request.cost(), request.costs()),
                request.rateLimit().orElse(null),
                Bounds.limits(request.limits()),
                request.runAt().map(RequestChecker::runAt).orElse(null),
                delay(request.delay()),
                request.maxAttempts().map(RequestChecker::maxAttempts).orElse(0),
                request.tag().map(tag -> Bounds.text("tag", tag)).orElse(null),
                request.uniqueId().map(id -> Bounds.text("unique id", id)).orElse(null),
                request.uniqueId().isPresent() && request.uniqueness() == JobRequest.Uniqueness.WHILE_WAITING,
                trace,
                payload);
    }

    private static long delay(Duration delay) {
        if (delay.isNegative() || delay.compareTo(Bounds.DELAY) > 0) {
            throw new IllegalArgumentException("The delay is " + delay + ". Give one from zero to the limit of "
                    + Bounds.DELAY.toDays() + " days.");
        }
        return Micros.of(delay);
    }

    private static long runAt(Instant runAt) {
        if (runAt.isBefore(Instant.EPOCH) || runAt.isAfter(Instant.now().plus(Bounds.DELAY))) {
            throw new IllegalArgumentException("The due time is " + runAt + ". Give one from 1970 to the limit of "
                    + Bounds.DELAY.toDays() + " days ahead.");
        }
        return Micros.of(runAt);
    }

    private static int maxAttempts(int maxAttempts) {
        if (maxAttempts < 1) {
            throw new IllegalArgumentException("The job's maxAttempts is " + maxAttempts + ". Give 1 or more.");
        }
        return maxAttempts;
    }
}
