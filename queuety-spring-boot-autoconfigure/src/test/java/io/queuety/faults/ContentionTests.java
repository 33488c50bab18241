package io.queuety.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobRequest;
import io.queuety.QueuetyTemplate;
import io.queuety.support.TestDatabase;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;
import org.springframework.context.ApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionTemplate;

/** Four workers and eight dispatchers, whose transactions have the server's own isolation level. */
class ContentionTests {

    private static final int DISPATCHERS = 8;
    private static final int TRANSACTIONS_EACH = 40;

    @OnEachServer
    void noDeadlockReachesAUsersTransactionOrFailsAJob(TestDatabase kind) throws Exception {
        try (Rig rig = new Rig(kind.create())) {
            rig.jdbc().execute("CREATE TABLE orders (amount INTEGER)");
            ApplicationContext application = startWorkers(rig);
            rig.queuety().rateLimiter().register("quick", 100_000, Workload.WINDOW);
            ExecutorService dispatchers = Executors.newFixedThreadPool(DISPATCHERS);
            rig.closing(dispatchers::shutdownNow);

            Callable<Void> dispatcher = () -> {
                for (int i = 0; i < TRANSACTIONS_EACH; i++) {
                    rig.accepted().addAll(placeOrder(application));
                }
                return null;
            };
            for (Future<Void> result : dispatchers.invokeAll(Collections.nCopies(DISPATCHERS, dispatcher))) {
                result.get();
            }

            assertThat(Audit.of(rig, List.of())).satisfies(Audit::assertClean).returns(0, Audit::repeated);
            assertThat(rig.jdbc().queryForList("SELECT outcome, error FROM queuety_logs WHERE outcome <> 'COMPLETED'"))
                    .isEmpty();
            assertThat(rig.jdbc().queryForList("SELECT amount FROM orders")).hasSize(DISPATCHERS * TRANSACTIONS_EACH);
        }
    }

    private static ApplicationContext startWorkers(Rig rig) {
        String lease = "queuety.worker.lease=30s";
        String patience = "spring.datasource.hikari.connection-timeout=30000";
        for (String worker : List.of("a", "b", "c")) {
            rig.local(Workload.class, worker, rig.database, lease, patience);
        }
        return rig.local(Workload.class, "d", rig.database, lease, patience);
    }

    private static List<Long> placeOrder(ApplicationContext application) {
        QueuetyTemplate queuety = application.getBean(QueuetyTemplate.class);
        int tenant = ThreadLocalRandom.current().nextInt(100);
        return application.getBean(TransactionTemplate.class).execute(transaction -> {
            application.getBean(JdbcTemplate.class).update("INSERT INTO orders VALUES (1)");
            return List.of(
                    queuety.dispatch("charge", 0),
                    queuety.dispatch(JobRequest.of("call_for_tenant", 0).key("tenant-" + tenant)),
                    queuety.dispatch(JobRequest.of("quick", null).unique("refresh-" + tenant % 3)),
                    queuety.dispatch("quick", null));
        });
    }
}
