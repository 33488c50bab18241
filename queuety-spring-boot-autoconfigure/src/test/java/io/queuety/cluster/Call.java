package io.queuety.cluster;

import io.queuety.JobContext;
import io.queuety.support.Journal;

/**
 * A payload: a call to a provider.
 *
 * @param millis how long it takes
 * @param cost what the provider charges for it
 */
record Call(long millis, long cost) {

    static final Call QUICK = taking(0);

    static Call taking(long millis) {
        return new Call(millis, 1);
    }

    void make(Journal journal, JobContext job) throws InterruptedException {
        journal.record(Runs.START, job, cost);
        Thread.sleep(millis);
        journal.record(Runs.END, job, cost);
    }
}
