package io.queuety;

/**
 * How far a job has last said that it is.
 *
 * @param done the parts of its work that are done
 * @param total all parts
 */
public record JobProgress(long done, long total) {}
