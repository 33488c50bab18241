/** The saved results, the table and the chart. */
@NullMarked
package io.queuety.benchmark.report;

import org.jspecify.annotations.NullMarked;
