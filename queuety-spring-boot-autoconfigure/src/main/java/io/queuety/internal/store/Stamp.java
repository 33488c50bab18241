package io.queuety.internal.store;

/** The database's time, and a number that changes whenever a limit, pause or declaration does. */
public record Stamp(long now, long revision) {}
