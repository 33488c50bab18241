package io.queuety.contract;

import io.queuety.internal.maintenance.Retention;
import java.time.Duration;

/** One pass of retention, in an application without a worker. */
final class RetentionStep {

    private RetentionStep() {}

    static void runAfter(App app, Duration time) {
        app.tester().advance(time);
        app.context().getBean(Retention.class).runOnce(() -> true);
    }
}
