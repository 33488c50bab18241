package io.queuety.internal.limit;

/** A limit's name and one of its keys. The empty key stands for the jobs without one, and for the whole limit. */
public record NameAndKey(String name, String key) {}
