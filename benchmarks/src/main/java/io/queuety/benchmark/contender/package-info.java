/** Queuety, its peers and the ceiling, each behind one interface and with its settings. */
@NullMarked
package io.queuety.benchmark.contender;

import org.jspecify.annotations.NullMarked;
