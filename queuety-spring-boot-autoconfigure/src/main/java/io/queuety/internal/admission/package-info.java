/** Decides what may start: lock, count, claim, for workers and permits alike. */
@NullMarked
package io.queuety.internal.admission;

import org.jspecify.annotations.NullMarked;
