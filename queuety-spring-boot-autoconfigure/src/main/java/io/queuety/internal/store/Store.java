package io.queuety.internal.store;

/** One database, as its narrow parts. */
public record Store(
        Dispatches dispatches,
        Backlog backlog,
        Claims claims,
        Counts counts,
        Endings endings,
        Limits limits,
        Leases leases,
        Signals signals,
        JobTable jobs,
        Housekeeping housekeeping) {}
