/** An application that calls a chat API, sends mail and does heavy work, each within its limit. */
@NullMarked
package io.queuety.sample;

import org.jspecify.annotations.NullMarked;
