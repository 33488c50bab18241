package io.queuety.sample;

import io.queuety.JobBatchId;
import io.queuety.JobBatchRequest;
import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.QueuetyBatches;
import io.queuety.QueuetyHandler;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.stereotype.Service;

/** Has haikus written as one batch, and binds them once all are there. */
@Service
class Anthology {

    private static final Logger log = LoggerFactory.getLogger(Anthology.class);
    private static final int PAGE = 1_000;

    private final QueuetyBatches batches;

    Anthology(QueuetyBatches batches) {
        this.batches = batches;
    }

    JobBatchId order(int haikus) {
        return batches.dispatch(JobBatchRequest.of(Examples.of("call_openai", haikus))
                .name("anthology")
                .onSuccess(JobRequest.of("bind_anthology", haikus)));
    }

    @QueuetyHandler("bind_anthology")
    public void bind(int haikus, JobContext job) throws Exception {
        JobBatchId batch = job.batchId().orElseThrow();
        long characters = 0;
        for (int page = 0; page * PAGE < haikus; page++) {
            int number = page;
            characters += job.step(
                    "page " + page,
                    Long.class,
                    () -> batches.results(batch, String.class, number, PAGE).stream()
                            .mapToLong(String::length)
                            .sum());
            job.reportProgress(Math.min(haikus, (page + 1) * PAGE), haikus);
        }
        String summary = haikus + " haikus in " + characters + " characters";
        job.reportResult(summary);
        log.info("bind_anthology bound {}", summary);
    }
}
