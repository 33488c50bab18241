/** What goes on beside the jobs: rescue, retention and cron. */
@NullMarked
package io.queuety.internal.maintenance;

import org.jspecify.annotations.NullMarked;
