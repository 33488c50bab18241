package io.queuety;

/** The id of a batch. Its value is safe to store, and to put in a payload or a URL. */
public record JobBatchId(long value) {

    @Override
    public String toString() {
        return Long.toString(value);
    }
}
