/** The lease by which this process owns its claims. */
@NullMarked
package io.queuety.internal.lease;

import org.jspecify.annotations.NullMarked;
