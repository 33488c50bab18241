package io.queuety.internal.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Ends a Spring transaction that a handler has begun and left open. The next job on its thread would join it. */
public final class LeakedTransactions {

    private static final Logger log = LoggerFactory.getLogger(LeakedTransactions.class);

    private LeakedTransactions() {}

    /** Notes what this thread has now, and returns what takes away the rest. That throws if a transaction was open. */
    public static Runnable save() {
        Set<Object> bound =
                Set.copyOf(TransactionSynchronizationManager.getResourceMap().keySet());
        boolean synchronizing = TransactionSynchronizationManager.isSynchronizationActive();
        return () -> {
            boolean leaked = !synchronizing && TransactionSynchronizationManager.isActualTransactionActive();
            for (Object key : List.copyOf(
                    TransactionSynchronizationManager.getResourceMap().keySet())) {
                if (!bound.contains(key)
                        && TransactionSynchronizationManager.unbindResource(key) instanceof ConnectionHolder holder
                        && leaked) {
                    rollBack(holder);
                }
            }
            if (!synchronizing) {
                TransactionSynchronizationManager.clear();
            }
            if (leaked) {
                throw new IllegalStateException(
                        "The handler left a transaction open, which has been rolled back. Commit it, or use a TransactionTemplate.");
            }
        };
    }

    private static void rollBack(ConnectionHolder holder) {
        try (Connection connection = holder.getConnection()) {
            connection.rollback();
        } catch (SQLException e) {
            log.debug("The connection of a transaction that a handler left open is broken", e);
        }
    }
}
