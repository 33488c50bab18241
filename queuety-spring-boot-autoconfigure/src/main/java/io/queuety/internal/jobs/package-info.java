/** The template and the job repository. */
@NullMarked
package io.queuety.internal.jobs;

import org.jspecify.annotations.NullMarked;
