/** Support for testing an application's handlers and limits. */
@NullMarked
package io.queuety.test;

import org.jspecify.annotations.NullMarked;
