package io.queuety.internal.handler;

import io.queuety.Limit;
import org.jspecify.annotations.Nullable;

/**
 * A limit under {@code queuety.limits}: a rate, a concurrency or both.
 *
 * @param concurrency 0 where it is not limited
 * @param perKey whether both hold for each key apart
 */
public record NamedLimit(String name, @Nullable Limit rate, int concurrency, boolean perKey) {}
