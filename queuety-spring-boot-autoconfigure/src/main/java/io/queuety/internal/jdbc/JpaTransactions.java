package io.queuety.internal.jdbc;

import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.springframework.orm.jpa.EntityManagerFactoryInfo;
import org.springframework.orm.jpa.EntityManagerHolder;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Asks this thread's entity managers about their transactions. It is loaded only where JPA is present. */
final class JpaTransactions {

    private JpaTransactions() {}

    /** Returns whether there are entity managers on this {@code DataSource}, and none has a transaction any more. */
    static boolean haveEnded(DataSource dataSource) {
        List<EntityManagerHolder> holders = TransactionSynchronizationManager.getResourceMap().entrySet().stream()
                .filter(resource -> mayUse(resource.getKey(), dataSource))
                .map(Map.Entry::getValue)
                .filter(EntityManagerHolder.class::isInstance)
                .map(EntityManagerHolder.class::cast)
                .toList();
        return !holders.isEmpty()
                && holders.stream()
                        .noneMatch(holder ->
                                holder.getEntityManager().getTransaction().isActive());
    }

    private static boolean mayUse(Object factory, DataSource dataSource) {
        DataSource used = factory instanceof EntityManagerFactoryInfo info ? info.getDataSource() : null;
        return used == null || Database.withoutTransactionProxy(used).equals(dataSource);
    }
}
