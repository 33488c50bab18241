/** The rule of limits, and the choice of jobs under it. It is pure: no SQL, no threads, no clock. */
@NullMarked
package io.queuety.internal.limit;

import org.jspecify.annotations.NullMarked;
