package io.queuety.internal.admission;

import io.queuety.internal.handler.Handlers;
import io.queuety.internal.store.Store;

/** What all who admit, run or look at this process's jobs share. */
public record Engine(
        Store store, Catalogs catalogs, Tallies tallies, Lease lease, HeldClaims held, Handlers handlers) {}
