/** The JVMs that contenders run in. */
@NullMarked
package io.queuety.benchmark.process;

import org.jspecify.annotations.NullMarked;
