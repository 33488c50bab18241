package io.queuety.internal.store;

import java.util.function.Function;

/** One database. Each call of its parts borrows a connection, and commits by itself unless it says otherwise. */
public interface Store extends Tables {

    /** Runs one short READ COMMITTED transaction, apart from the caller's. */
    <T> T inTransaction(Function<Transaction, T> work);

    Signals signals();
}
