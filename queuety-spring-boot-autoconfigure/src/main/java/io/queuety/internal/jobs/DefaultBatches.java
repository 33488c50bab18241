package io.queuety.internal.jobs;

import io.queuety.Explanation;
import io.queuety.JobBatch;
import io.queuety.JobBatchId;
import io.queuety.JobBatchRequest;
import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.QueuetyBatches;
import io.queuety.internal.handler.Payloads;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Batches.BatchRow;
import io.queuety.internal.store.Store;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.core.ParameterizedTypeReference;

/** Checks what callers give the batches, and passes it on. */
public final class DefaultBatches implements QueuetyBatches {

    private final Store store;
    private final Dispatcher dispatcher;
    private final BatchFinisher finisher;
    private final JobStopper stopper;
    private final Explainer explainer;
    private final Payloads payloads;

    public DefaultBatches(
            Store store,
            Dispatcher dispatcher,
            BatchFinisher finisher,
            JobStopper stopper,
            Explainer explainer,
            Payloads payloads) {
        this.store = store;
        this.dispatcher = dispatcher;
        this.finisher = finisher;
        this.stopper = stopper;
        this.explainer = explainer;
        this.payloads = payloads;
    }

    @Override
    public JobBatchId dispatch(JobBatchRequest request) {
        return new JobBatchId(dispatcher.dispatch(request, store.batches()));
    }

    @Override
    public List<Long> add(JobBatchId batch, Collection<JobRequest> requests) {
        return dispatcher.dispatch(requests, jobs -> store.batches().add(batch.value(), jobs));
    }

    @Override
    public Optional<JobBatch> find(JobBatchId batch) {
        return store.batches().find(batch.value()).map(this::describe);
    }

    @Override
    public List<JobBatch> search(int page, int size) {
        return store.batches().search(null, Bounds.offset(page, size), size).stream()
                .map(this::describe)
                .toList();
    }

    @Override
    public List<JobBatch> search(String name, int page, int size) {
        return store.batches().search(Bounds.text("batch's name", name), Bounds.offset(page, size), size).stream()
                .map(this::describe)
                .toList();
    }

    @Override
    public <T> List<T> results(JobBatchId batch, Class<T> type, int page, int size) {
        return results(batch, ParameterizedTypeReference.<T>forType(type), page, size);
    }

    @Override
    public <T> List<T> results(JobBatchId batch, ParameterizedTypeReference<T> type, int page, int size) {
        long offset = Bounds.offset(page, size);
        return batch.value() < 1
                ? List.of()
                : store.batches().results(batch.value(), offset, size).stream()
                        .flatMap(json -> payloads.readResult(json, type).stream())
                        .toList();
    }

    @Override
    public long cancel(JobBatchId batch) {
        // From here on no claim starts one of its jobs, however long it takes to cancel them all.
        store.batches().cancel(batch.value());
        return stopper.abort(JobQuery.all().batch(batch));
    }

    private JobBatch describe(BatchRow found) {
        Map<JobStatus, Long> counts = store.batches().counts(found.id());
        long waiting = counts.getOrDefault(JobStatus.PENDING, 0L);
        long running = counts.getOrDefault(JobStatus.PROCESSING, 0L);
        long left = waiting + running;
        BatchRow batch = found;
        // Its last job has only just ended, and the answer should not say both that and that it is not finished.
        if (left == 0
                && found.finishedAt() == Micros.NEVER
                && !store.dispatches().joinsTransaction()) {
            finisher.finishIfDone(found.id());
            batch = store.batches().find(found.id()).orElse(found);
        }
        Optional<Instant> finishedAt = Micros.known(batch.finishedAt()).filter(at -> left == 0);
        long ended = counts.values().stream().reduce(0L, Long::sum) - left;
        return new JobBatch(
                new JobBatchId(batch.id()),
                Optional.ofNullable(batch.name()),
                Micros.instant(batch.createdAt()),
                waiting,
                running,
                counts.getOrDefault(JobStatus.COMPLETED, 0L),
                counts.getOrDefault(JobStatus.FAILED, 0L),
                counts.getOrDefault(JobStatus.CANCELLED, 0L),
                batch.cancelled(),
                finishedAt,
                left == 0 ? finishedAt : estimate(batch, ended, left));
    }

    /** Returns the later of the finish at its pace so far, and the start that its limits allow its last job. */
    private Optional<Instant> estimate(BatchRow batch, long ended, long left) {
        long now = store.limits().stamp().now();
        Optional<Instant> byPace = Optional.of(ended)
                .filter(jobs -> jobs > 0)
                .map(jobs ->
                        Math.min((double) (now - batch.createdAt()) * left / jobs, (double) Micros.of(Bounds.DELAY)))
                .map(wait -> Micros.instant(now + wait.longValue()));
        Optional<Explanation> last = store
                .jobs()
                .search(JobQuery.all().batch(new JobBatchId(batch.id())).status(JobStatus.PENDING), 0, 1)
                .stream()
                .findFirst()
                .map(explainer::explain);
        boolean stalled = last.filter(why -> why.estimatedStart().isEmpty())
                .filter(why ->
                        why.reason() == Explanation.Reason.PAUSED || why.reason() == Explanation.Reason.NO_WORKER)
                .isPresent();
        Optional<Instant> byLimits = last.flatMap(Explanation::estimatedStart)
                .filter(start -> start.isAfter(Micros.instant(now).plusSeconds(1)));
        return stalled
                ? Optional.empty()
                : Stream.concat(byPace.stream(), byLimits.stream()).max(Comparator.naturalOrder());
    }
}
