package io.queuety.actuate;

import io.queuety.JobBatch;
import io.queuety.JobBatchId;
import io.queuety.QueuetyBatches;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Answers a request for a page of batches, or for one, and cancels one. */
final class BatchPages {

    /** Each batch on a page has its jobs counted. */
    private static final int SIZE = 20;

    private static final long LAST_PAGE = 1_000_000;

    private final QueuetyBatches batches;
    private final InstantSource databaseClock;

    BatchPages(QueuetyBatches batches, InstantSource databaseClock) {
        this.batches = batches;
        this.databaseClock = databaseClock;
    }

    Found search(Request request) {
        request.allowing(List.of("name", "page"));
        int page = request.number("page", 0, LAST_PAGE).orElse(0L).intValue();
        List<JobBatch> found = request.text("name")
                .map(name -> batches.search(name, page, SIZE))
                .orElseGet(() -> batches.search(page, SIZE));
        return new Found(
                databaseClock.instant(),
                page,
                SIZE,
                found.stream().map(BatchView::of).toList());
    }

    Detail batch(long id) {
        return new Detail(databaseClock.instant(), BatchView.of(find(id)));
    }

    Map<String, Object> cancel(Request request) {
        long id = request.allowing(List.of("id")).id("id").orElseThrow(() -> Request.missing("id"));
        return Map.of("jobs", batches.cancel(find(id).id()));
    }

    private JobBatch find(long id) {
        return batches.find(new JobBatchId(id))
                .orElseThrow(() -> new NotFoundException(
                        "There is no batch " + id + ". It never existed, or retention has removed it."));
    }

    record Found(Instant now, int page, int size, List<BatchView> batches) {}

    record Detail(Instant now, BatchView batch) {}

    record BatchView(
            long id,
            Optional<String> name,
            Instant createdAt,
            long total,
            long waiting,
            long running,
            long completed,
            long failed,
            long cancelled,
            boolean aborted,
            Optional<Instant> finishedAt,
            Optional<Instant> estimatedFinish) {

        static BatchView of(JobBatch batch) {
            return new BatchView(
                    batch.id().value(),
                    batch.name(),
                    batch.createdAt(),
                    batch.total(),
                    batch.waiting(),
                    batch.running(),
                    batch.completed(),
                    batch.failed(),
                    batch.cancelled(),
                    batch.aborted(),
                    batch.finishedAt(),
                    batch.estimatedFinish());
        }
    }
}
