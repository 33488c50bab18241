package io.queuety.benchmark.report;

import io.queuety.benchmark.trial.Spread;
import org.jspecify.annotations.Nullable;

/**
 * A measured line of the table. Its ratio and verdict were settled within its own run.
 *
 * @param figure null if a trial failed
 * @param target empty on a line without one
 * @param run when, where and how it was measured
 */
public record Row(
        String caseName,
        String label,
        @Nullable Spread figure,
        String unit,
        String ratio,
        String target,
        boolean met,
        String run) {}
