package io.queuety.benchmark.process;

import java.io.Serializable;

/** What a call returned, or what it threw. */
record Reply(Object value, boolean thrown) implements Serializable {}
