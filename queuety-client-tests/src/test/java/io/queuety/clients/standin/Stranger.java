package io.queuety.clients.standin;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Someone else who calls with the same API key, on a timetable. A call that finds no room is lost. */
public final class Stranger {

    private final LongUnaryOperator timeOfCall;
    private final List<Long> served = new ArrayList<>();
    private long tried;

    private Stranger(LongUnaryOperator timeOfCall) {
        this.timeOfCall = timeOfCall;
    }

    public static Stranger none() {
        return new Stranger(call -> Long.MAX_VALUE);
    }

    public static Stranger atEachReset(long calls, Duration window) {
        return new Stranger(call -> call / calls * window.toNanos());
    }

    public static Stranger evenly(long calls, Duration window) {
        return new Stranger(call -> call * window.toNanos() / calls);
    }

    /** Makes the calls that are due before this time, each at its own instant. */
    void callUntil(long now, Quota requests) {
        for (; timeOfCall.applyAsLong(tried) < now; tried++) {
            long at = timeOfCall.applyAsLong(tried);
            if (requests.remaining(at) > 0) {
                requests.take(1, at);
                served.add(at);
            }
        }
    }

    long servedBefore(long time) {
        return served.stream().filter(at -> at < time).count();
    }
}
