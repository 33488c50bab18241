/**
 * Queuety's API. Write a {@link io.queuety.JobHandler}, annotate it with {@link io.queuety.QueuetyHandler}, and
 * dispatch jobs to it through {@link io.queuety.QueuetyTemplate}.
 */
@NullMarked
package io.queuety;

import org.jspecify.annotations.NullMarked;
