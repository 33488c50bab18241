package io.queuety.internal.jobs;

import io.queuety.JobBatchRequest;
import io.queuety.JobRequest;
import io.queuety.internal.handler.Handlers;
import io.queuety.internal.handler.Payloads;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.store.Batches;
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

    Batches.NewBatch toBatch(JobBatchRequest request, @Nullable String trace) {
        return new Batches.NewBatch(
                request.name().map(name -> Bounds.text("batch's name", name)).orElse(null),
                toJobs(request.jobs(), trace),
                request.onSuccess().map(job -> toCallback(job, trace)).orElse(null),
                request.onFailure().map(job -> toCallback(job, trace)).orElse(null),
                request.onFinish().map(job -> toCallback(job, trace)).orElse(null));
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
                payload,
                prerequisites(request.prerequisites()),
                false,
                0);
    }

    private NewJob toCallback(JobRequest request, @Nullable String trace) {
        if (request.uniqueId().isPresent() || !request.prerequisites().isEmpty()) {
            throw new IllegalArgumentException(
                    "The callback for '" + request.handler()
                            + "' has a unique id or jobs to wait for. Remove them: a callback is made once, when its batch has finished.");
        }
        return toJobs(List.of(request), trace).get(0);
    }

    private static List<Long> prerequisites(List<Long> ids) {
        if (ids.size() > Bounds.PREREQUISITES) {
            throw new IllegalArgumentException("The job is to run after " + ids.size() + " jobs, and the limit is "
                    + Bounds.PREREQUISITES + ". Make those a batch, and this job its onSuccess.");
        }
        return ids;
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
