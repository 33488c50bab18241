/** Counts what limits have in use, and says when they have room again. */
@NullMarked
package io.queuety.internal.usage;

import org.jspecify.annotations.NullMarked;
