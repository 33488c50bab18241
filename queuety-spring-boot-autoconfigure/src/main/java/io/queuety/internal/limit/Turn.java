package io.queuety.internal.limit;

/** A place in a round: the lowest is next, and whoever is served goes to the back. */
public final class Turn {

    private long number;

    public Turn(long number) {
        this.number = number;
    }

    public long number() {
        return number;
    }

    void moveTo(long number) {
        this.number = number;
    }
}
