package io.queuety.internal.claim;

import java.util.List;

/**
 * The pending jobs that a claim has found can never start, and that must be ended.
 *
 * @param expired the jobs that had expired by {@code now}
 */
public record Unstartable(List<OversizedJob> oversized, List<Long> expired, long now) {

    static final Unstartable NONE = new Unstartable(List.of(), List.of(), 0);
}
