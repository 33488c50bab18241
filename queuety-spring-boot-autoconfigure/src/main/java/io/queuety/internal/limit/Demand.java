package io.queuety.internal.limit;

import io.queuety.Limit;
import org.jspecify.annotations.Nullable;

/**
 * What decides which limits a job or permit takes from.
 *
 * @param handler a handler's name, or the name that a permit asks for
 * @param key empty for none
 * @param carried the limit that the job carries from its dispatch
 */
public record Demand(String handler, String key, @Nullable Limit carried) {}
