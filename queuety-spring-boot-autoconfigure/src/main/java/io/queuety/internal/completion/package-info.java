/** The one step that ends a job or a run, whoever ends it. */
@NullMarked
package io.queuety.internal.completion;

import org.jspecify.annotations.NullMarked;
