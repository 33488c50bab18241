package io.queuety.internal.jdbc;

import io.queuety.JobBatchId;
import io.queuety.JobQuery;
import io.queuety.JobStatus;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Limits;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** A {@link JobQuery} as a condition on {@link JobReader#FROM} and its arguments. */
record JobCondition(String sql, List<Object> args) {

    static JobCondition of(JobQuery query, Session session) throws SQLException {
        JobCondition filter = new JobCondition("TRUE", List.of())
                .and("j.id = ?", query.id())
                .and("j.id IN (?)", query.ids())
                .and("j.handler = ?", query.handler())
                .and("j.job_key = ?", query.key())
                .and("j.tag = ?", query.tag())
                .and("j.batch_id = ?", query.batch().map(JobBatchId::value))
                .and("j.created_at >= ?", query.createdFrom().map(Micros::of))
                .and("j.created_at < ?", query.createdBefore().map(Micros::of));
        if (query.status().isPresent()) {
            JobStatus status = query.status().get();
            // A literal, so that PostgreSQL can use its partial indexes.
            filter = filter.with(status == JobStatus.COMPLETED ? "s.id IS NULL" : "s.status = '" + status.name() + "'");
            if (status != JobStatus.COMPLETED) {
                // Or the database may begin with the handler's jobs, nearly all of which have completed.
                filter = filter.and("s.handler = ?", query.handler());
            }
        }
        if (query.queue().isPresent()) {
            String queue = query.queue().get();
            Map<String, String> queues = handlersQueues(session);
            filter = queue.equals(Declaration.DEFAULT_QUEUE)
                    ? filter.with(
                            "(queue = ? OR (queue = '' AND COALESCE(j.handler NOT IN (?), TRUE)))",
                            queue,
                            handlers(queues, other -> !other.equals(queue)))
                    : filter.with(
                            "(queue = ? OR (queue = '' AND j.handler IN (?)))", queue, handlers(queues, queue::equals));
        }
        return filter;
    }

    /** Returns the queue of each declared handler, for the jobs that were dispatched without knowing it. */
    static Map<String, String> handlersQueues(Session session) throws SQLException {
        Map<String, String> queues = new HashMap<>();
        for (Limits.Row row : JdbcLimits.all(session)) {
            Optional.ofNullable(row.declaration())
                    .map(Declaration::handler)
                    .ifPresent(handler -> queues.put(row.name(), handler.queue()));
        }
        return queues;
    }

    JobCondition with(String condition, Object... values) {
        return new JobCondition(
                sql + " AND " + condition,
                Stream.concat(args.stream(), Stream.of(values)).toList());
    }

    private JobCondition and(String condition, Optional<?> value) {
        return value.isPresent() ? with(condition, value.get()) : this;
    }

    private static List<String> handlers(Map<String, String> queues, Predicate<String> queue) {
        return queues.entrySet().stream()
                .filter(entry -> queue.test(entry.getValue()))
                .map(Map.Entry::getKey)
                .toList();
    }
}
