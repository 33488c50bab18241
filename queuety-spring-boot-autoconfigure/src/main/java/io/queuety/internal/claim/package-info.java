/** Which lanes a worker tries and when, and the transaction that claims under limits. */
@NullMarked
package io.queuety.internal.claim;

import org.jspecify.annotations.NullMarked;
