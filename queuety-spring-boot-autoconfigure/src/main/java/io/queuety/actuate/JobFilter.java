package io.queuety.actuate;

import io.queuety.JobBatchId;
import io.queuety.JobQuery;
import io.queuety.JobStatus;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/** Reads a {@link JobQuery} from a request. */
final class JobFilter {

    private static final List<String> CONDITIONS =
            List.of("id", "handler", "status", "queue", "key", "tag", "batch", "from", "before");

    private JobFilter() {}

    /** Refuses parameters that are neither conditions nor among the others. */
    static JobQuery read(Request request, Grants grants, String... others) {
        request.allowing(Stream.concat(CONDITIONS.stream(), Stream.of(others)).toList());
        request.text("key").ifPresent(key -> grants.checkSearchByKey());
        JobQuery query = JobQuery.all();
        query = request.id("id").map(query::id).orElse(query);
        query = request.text("handler").map(query::handler).orElse(query);
        query = status(request).map(query::status).orElse(query);
        query = request.text("queue").map(query::queue).orElse(query);
        query = request.text("key").map(query::key).orElse(query);
        query = request.text("tag").map(query::tag).orElse(query);
        query = request.id("batch").map(JobBatchId::new).map(query::batch).orElse(query);
        query = request.instant("from").map(query::createdFrom).orElse(query);
        return request.instant("before").map(query::createdBefore).orElse(query);
    }

    private static Optional<JobStatus> status(Request request) {
        return request.parsed(
                "status",
                "pending, processing, completed, failed or cancelled",
                text -> Optional.of(JobStatus.valueOf(text.toUpperCase(Locale.ROOT))));
    }
}
