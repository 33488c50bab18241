package io.queuety.internal.limit;

import org.jspecify.annotations.Nullable;

/** How a limit follows its provider: by the headers of its answers, and by its failures. */
public record Feedback(
        @Nullable HeaderNames headers, @Nullable Breaker breaker) {

    public static final Feedback NONE = new Feedback(null, null);

    /** The headers that say how much of the provider's quota remains, and when it resets. */
    public record HeaderNames(String remaining, String reset) {}

    /** After so many failed runs in a row, the limit pauses for so long. */
    public record Breaker(int failures, long pause) {}
}
