/** The rate limiter and its permits. */
@NullMarked
package io.queuety.internal.limiter;

import org.jspecify.annotations.NullMarked;
