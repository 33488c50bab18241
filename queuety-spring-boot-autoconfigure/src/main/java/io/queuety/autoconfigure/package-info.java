/** Wires Queuety into a Spring Boot application: beans, properties and failure analyzers. */
@NullMarked
package io.queuety.autoconfigure;

import org.jspecify.annotations.NullMarked;
