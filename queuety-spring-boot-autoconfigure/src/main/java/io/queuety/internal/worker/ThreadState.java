package io.queuety.internal.worker;

import java.util.List;

/** Something that a handler can leave on its thread, and that must not reach the next job. */
@FunctionalInterface
public interface ThreadState {

    /** Notes this thread's state now, and returns what puts it back. That throws if what was left spoils the run. */
    Runnable save();

    /** Returns the state that consists of all of these. Each is put back, whichever throws. */
    static ThreadState of(List<ThreadState> states) {
        return states.stream().reduce(() -> () -> {}, (one, other) -> () -> {
            Runnable first = one.save();
            Runnable second = other.save();
            return () -> {
                try {
                    first.run();
                } finally {
                    second.run();
                }
            };
        });
    }
}
