/** What goes on beside a worker's jobs, and must not slow them. */
@NullMarked
package io.queuety.benchmark.disturbance;

import org.jspecify.annotations.NullMarked;
