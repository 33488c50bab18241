package io.queuety.internal.jobs;

import io.queuety.internal.store.NewJob;
import io.queuety.internal.store.Store;
import java.util.List;
import java.util.Optional;

/** Finishes a batch, and so makes its callbacks, once none of its jobs waits or runs. Any process may try at any time. */
public final class BatchFinisher {

    /** What came of one try. */
    enum Tried {
        NOTHING_MADE,
        CALLBACKS_MADE,
        /** Someone is adding to the batch or finishing it, and may not get through. */
        LOCKED
    }

    private final Store store;
    private final DispatchAnnouncer announcer;

    public BatchFinisher(Store store, DispatchAnnouncer announcer) {
        this.store = store;
        this.announcer = announcer;
    }

    Tried finishIfDone(long batch) {
        if (store.batches().hasUnfinishedJobs(batch)) {
            return Tried.NOTHING_MADE;
        }
        Optional<List<NewJob>> callbacks = store.batches().finish(batch);
        if (callbacks.isEmpty() || callbacks.get().isEmpty()) {
            return callbacks.isEmpty() ? Tried.LOCKED : Tried.NOTHING_MADE;
        }
        announcer.announce(callbacks.get());
        return Tried.CALLBACKS_MADE;
    }
}
