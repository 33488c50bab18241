/** The benchmark's command, its cases and their targets. */
@NullMarked
package io.queuety.benchmark;

import org.jspecify.annotations.NullMarked;
