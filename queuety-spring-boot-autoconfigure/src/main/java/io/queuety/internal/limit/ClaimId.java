package io.queuety.internal.limit;

/** Names one claim of a job, and the log row that it will leave. */
public record ClaimId(long job, int token) {}
