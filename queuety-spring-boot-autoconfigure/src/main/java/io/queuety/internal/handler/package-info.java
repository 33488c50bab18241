/** Finds the application's handlers, settles their settings and invokes them. */
@NullMarked
package io.queuety.internal.handler;

import org.jspecify.annotations.NullMarked;
