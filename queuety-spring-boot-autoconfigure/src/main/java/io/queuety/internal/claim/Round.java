package io.queuety.internal.claim;

import io.queuety.internal.store.Claim;
import java.time.Duration;
import java.util.List;

/**
 * What one look at the waiting jobs gave.
 *
 * @param claims in the order in which they should start
 * @param next when to look again, unless something happens sooner
 * @param needsThread whether the next job must wait for a free thread
 * @param settled whether no job is due and has room
 * @param limitsChanged whether a limit or pause has changed since the last round
 */
public record Round(
        List<Claim> claims,
        Unstartable unstartable,
        Duration next,
        boolean needsThread,
        boolean settled,
        boolean limitsChanged) {}
