/** The pool that claims jobs, runs them and records their outcomes. */
@NullMarked
package io.queuety.internal.worker;

import org.jspecify.annotations.NullMarked;
