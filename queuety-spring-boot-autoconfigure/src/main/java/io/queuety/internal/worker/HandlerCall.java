package io.queuety.internal.worker;

import io.queuety.Outcome;
import org.jspecify.annotations.Nullable;

/** What came of calling a handler. The one thread that runs the job fills it in. */
final class HandlerCall {

    /** What the handler threw. */
    @Nullable
    Throwable thrown;

    /** Why its thread was interrupted. */
    @Nullable
    Outcome interruption;

    /** What was thrown around the handler: by the database, its transaction, or reading the payload. */
    @Nullable
    Throwable ownFailure;

    /** When the handler returned, as a {@link System#nanoTime()}. */
    long finishedAt;

    /** Whether the job's completion has committed with the handler's transaction. */
    boolean committed;
}
