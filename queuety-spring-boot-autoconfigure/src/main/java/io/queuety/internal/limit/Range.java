package io.queuety.internal.limit;

/** The instants after {@code after}, up to and including {@code until}. */
public record Range(long after, long until) {

    public boolean isEmpty() {
        return after >= until;
    }
}
