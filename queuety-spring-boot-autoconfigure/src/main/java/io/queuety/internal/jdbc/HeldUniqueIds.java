package io.queuety.internal.jdbc;

import java.sql.Connection;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.OptionalLong;
import javax.sql.DataSource;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * The unique ids that one Spring transaction has locked. While that is suspended, its thread must not wait for one of
 * them: the database sees two connections and no deadlock, so nothing would end the wait.
 */
final class HeldUniqueIds implements TransactionSynchronization {

    private final BoundConnection bound;
    private final Connection connection;
    private final Map<String, Long> owners = new LinkedHashMap<>();
    private final IdentityHashMap<Object, Integer> sizesAtSavepoints = new IdentityHashMap<>(2);

    private HeldUniqueIds(BoundConnection bound, Connection connection) {
        this.bound = bound;
        this.connection = connection;
    }

    static HeldUniqueIds ofCurrentTransaction(BoundConnection bound, Connection connection) {
        for (TransactionSynchronization callback : TransactionSynchronizationManager.getSynchronizations()) {
            if (callback instanceof HeldUniqueIds held && held.connection.equals(connection)) {
                return held;
            }
        }
        HeldUniqueIds held = new HeldUniqueIds(bound, connection);
        TransactionSynchronizationManager.registerSynchronization(held);
        return held;
    }

    /** Returns what a suspended transaction of this thread found when it locked the id, on another connection. */
    static OptionalLong inSuspendedTransaction(DataSource dataSource, Connection asking, String fingerprint) {
        return TransactionSynchronizationManager.getResourceMap().values().stream()
                .filter(HeldUniqueIds.class::isInstance)
                .map(HeldUniqueIds.class::cast)
                .filter(held -> held.bound.dataSource().equals(dataSource) && !held.connection.equals(asking))
                .map(held -> held.owners.get(fingerprint))
                .filter(Objects::nonNull)
                .mapToLong(Long::longValue)
                .findFirst();
    }

    /** Takes the job that had the id, or 0 if it was free. That 0 stays when the transaction finds its own job later. */
    void add(String fingerprint, long owner) {
        owners.merge(fingerprint, owner, Math::min);
    }

    @Override
    public void suspend() {
        if (!bound.hasEndedInOrm()) {
            TransactionSynchronizationManager.bindResource(this, this);
        }
    }

    @Override
    public void resume() {
        TransactionSynchronizationManager.unbindResourceIfPossible(this);
    }

    @Override
    public void savepoint(Object savepoint) {
        sizesAtSavepoints.put(savepoint, owners.size());
    }

    @Override
    public void savepointRollback(Object savepoint) {
        owners.keySet().stream()
                .skip(sizesAtSavepoints.getOrDefault(savepoint, 0))
                .toList()
                .forEach(owners::remove);
    }

    @Override
    public void afterCommit() {
        owners.clear();
    }

    /** Comes before the application's after-commit callbacks, which may dispatch the same ids in a new transaction. */
    @Override
    public int getOrder() {
        return HIGHEST_PRECEDENCE;
    }
}
