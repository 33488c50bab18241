/** The arithmetic of room, next opening and turns. It is pure: no SQL, no threads, no clock. */
@NullMarked
package io.queuety.internal.limit;

import org.jspecify.annotations.NullMarked;
