/** Which limits and pauses are in force. */
@NullMarked
package io.queuety.internal.registry;

import org.jspecify.annotations.NullMarked;
