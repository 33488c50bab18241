package io.queuety.autoconfigure;

import io.queuety.internal.jdbc.Database;
import java.util.stream.Stream;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionTemplate;

/** Picks the transaction manager of transactional handlers. */
final class TransactionManagers {

    private TransactionManagers() {}

    /** Returns the host's manager whose transactions cover Queuety's data source, the primary one first, or else a private one. */
    static TransactionOperations select(ListableBeanFactory beans, Database database) {
        ObjectProvider<PlatformTransactionManager> managers = beans.getBeanProvider(PlatformTransactionManager.class);
        // JDBC and JPA managers have no common way to name their data source, so each is tried.
        return Stream.concat(Stream.ofNullable(managers.getIfUnique()), managers.orderedStream())
                .map(TransactionTemplate::new)
                .filter(template ->
                        Boolean.TRUE.equals(template.execute(transaction -> database.callerHasTransaction())))
                .findFirst()
                .orElseGet(() -> new TransactionTemplate(new JdbcTransactionManager(database.dataSource())));
    }
}
