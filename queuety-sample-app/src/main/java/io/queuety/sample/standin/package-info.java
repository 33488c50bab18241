/** Stands in for the outside services, so that the sample needs no account. Nothing here knows of Queuety. */
@NullMarked
package io.queuety.sample.standin;

import org.jspecify.annotations.NullMarked;
