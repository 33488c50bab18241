package io.queuety.cluster;

/**
 * Tests that share a running {@link Cluster}. One that shows a job to be held, or not to be held up, uses a window of
 * an hour, so that a slow machine cannot change its result.
 */
interface Scenarios {

    Cluster cluster();
}
