package io.queuety.internal.claim;

/** A pending job whose cost is above what one of its limits declares. */
public record OversizedJob(long id, String reason) {}
