package io.queuety;

/** The fields of an immutable value. They change only in a fresh copy, before a final field publishes it. */
abstract class Draft<T extends Draft<T>> implements Cloneable {

    @SuppressWarnings("unchecked")
    final T copy() {
        try {
            return (T) clone();
        } catch (CloneNotSupportedException e) {
            throw new AssertionError(e);
        }
    }
}
