/** Scratch servers, and what is read from and seeded in their databases. */
@NullMarked
package io.queuety.benchmark.database;

import org.jspecify.annotations.NullMarked;
