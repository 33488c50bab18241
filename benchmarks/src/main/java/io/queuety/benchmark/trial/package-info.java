/** The ways of measuring. A trial measures one contender once. */
@NullMarked
package io.queuety.benchmark.trial;

import org.jspecify.annotations.NullMarked;
