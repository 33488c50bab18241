package io.queuety.benchmark.disturbance;

import java.io.Serializable;
import org.springframework.beans.factory.BeanFactory;

/** What a worker's handlers and callers have counted by one instant. */
record Counts(long nanos, long noOps, long sleeps, long answers) implements Serializable {

    static Counts of(BeanFactory application) {
        SleepingHandlers handlers = application.getBean(SleepingHandlers.class);
        long answers = application.getBean(PermitCallers.class).answers();
        return new Counts(System.nanoTime(), handlers.noOps(), handlers.sleeps(), answers);
    }

    double secondsSince(Counts earlier) {
        return (nanos - earlier.nanos) / 1e9;
    }
}
