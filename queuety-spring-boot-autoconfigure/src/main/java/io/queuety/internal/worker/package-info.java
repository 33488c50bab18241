/** Runs claimed jobs. */
@NullMarked
package io.queuety.internal.worker;

import org.jspecify.annotations.NullMarked;
