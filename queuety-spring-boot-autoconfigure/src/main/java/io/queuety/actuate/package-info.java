/** The meters, the health contributor, and the Actuator endpoint with its dashboard. */
@NullMarked
package io.queuety.actuate;

import org.jspecify.annotations.NullMarked;
