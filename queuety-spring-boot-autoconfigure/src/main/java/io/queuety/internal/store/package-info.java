/** What the engine asks of a database. Times are in {@link io.queuety.internal.limit.Micros}. */
@NullMarked
package io.queuety.internal.store;

import org.jspecify.annotations.NullMarked;
