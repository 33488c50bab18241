package io.queuety.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.queuety.Job;
import io.queuety.JobContext;
import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyTemplate;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.EntityManagerFactory;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.Table;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.hibernate.engine.spi.SessionFactoryImplementor;
import org.hibernate.event.spi.EventType;
import org.hibernate.event.spi.PostCommitInsertEventListener;
import org.hibernate.event.spi.PostInsertEvent;
import org.hibernate.persister.entity.EntityPersister;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.orm.jpa.SharedEntityManagerCreator;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;

@ParameterizedClass
@EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
class JpaTests {

    private static ScratchDatabase database;
    private static Host host;

    @Parameter
    TestDatabase kind;

    @Entity(name = "Invoice")
    @Table(name = "invoice")
    static class Invoice {
        @Id
        long id;

        Invoice() {}

        Invoice(long id) {
            this.id = id;
        }

        public long getId() {
            return id;
        }
    }

    static class Billing {
        private final QueuetyTemplate queuety;

        @PersistenceContext
        private EntityManager entities;

        Billing(QueuetyTemplate queuety) {
            this.queuety = queuety;
        }

        @Transactional
        public long bill(long id) {
            entities.persist(new Invoice(id));
            return queuety.dispatch("greet", "invoice " + id);
        }

        @QueuetyHandler(value = "bill_at_second_attempt", transactional = true)
        public void billAtSecondAttempt(long id, JobContext job) {
            bill(id);
            entities.flush();
            if (job.attempt() == 1) {
                throw new IllegalStateException("after the writes");
            }
        }

        @Transactional
        @QueuetyHandler(value = "bill_unflushed", transactional = true, maxAttempts = 1)
        public void billUnflushed(long id) {
            bill(id);
        }
    }

    static class PostCommit implements PostCommitInsertEventListener {
        static volatile Runnable action = () -> {};

        @Override
        public void onPostInsert(PostInsertEvent event) {
            action.run();
        }

        @Override
        public void onPostInsertCommitFailed(PostInsertEvent event) {
            action.run();
        }

        @Override
        public boolean requiresPostCommitHandling(EntityPersister persister) {
            return true;
        }
    }

    @BeforeParameterizedClassInvocation
    static void start(TestDatabase kind) {
        database = kind.create();
        // Deferring reverses Spring Boot's order of initializers, which must not make a cycle with Queuety's.
        host = Host.start(
                Billing.class,
                database.url(),
                "spring.autoconfigure.exclude=${host.batch}",
                "spring.jpa.hibernate.ddl-auto=create-only",
                "spring.datasource.hikari.auto-commit=" + (kind == TestDatabase.MARIADB),
                "spring.jpa.defer-datasource-initialization=" + (kind == TestDatabase.POSTGRESQL));
        assertThat(host.bean(PlatformTransactionManager.class)).isInstanceOf(JpaTransactionManager.class);
        host.bean(EntityManagerFactory.class)
                .unwrap(SessionFactoryImplementor.class)
                .getEventListenerRegistry()
                .appendListeners(EventType.POST_COMMIT_INSERT, new PostCommit());
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        if (host != null) {
            host.close();
            database.close();
            host = null;
        }
    }

    private long greetingsBefore;

    @BeforeEach
    void reset() {
        database.jdbc().update("DELETE FROM invoice");
        greetingsBefore = host.jobs().count(JobQuery.all().handler("greet"));
    }

    @Test
    void aDispatchCommitsWithTheEntity() {
        long id = host.bean(Billing.class).bill(1);
        assertThat(host.awaitEnd(id).status()).isEqualTo(JobStatus.COMPLETED);
        assertThat(invoices()).containsExactly(1L);
    }

    @Test
    void aDispatchRollsBackWithTheEntity() {
        host.transaction().executeWithoutResult(transaction -> {
            host.bean(Billing.class).bill(2);
            transaction.setRollbackOnly();
        });
        assertThat(invoices()).isEmpty();
        assertThat(newGreetings()).isZero();
    }

    @Test
    void aTransactionalHandlersFailedAttemptLeavesNoEntityAndNoJob() {
        Job job = host.awaitEnd(host.queuety().dispatch("bill_at_second_attempt", 3));
        assertThat(host.jobs().log(job.id()))
                .map(LogEntry::outcome)
                .containsExactlyInAnyOrder(Outcome.FAILED, Outcome.COMPLETED);
        assertThat(invoices()).containsExactly(3L);
        assertThat(newGreetings()).isOne();
    }

    @Test
    void anEntityThatIsRefusedAtTheCommitFailsTheJob() {
        assertThat(host.awaitEnd(host.queuety().dispatch("bill_unflushed", 4)).status())
                .isEqualTo(JobStatus.COMPLETED);
        Job duplicate = host.awaitEnd(host.queuety().dispatch("bill_unflushed", 4));
        assertThat(duplicate.status()).isEqualTo(JobStatus.FAILED);
        assertThat(duplicate.error().orElseThrow()).containsIgnoringCase("duplicate");
        assertThat(invoices()).containsExactly(4L);
        assertThat(newGreetings()).isOne();
    }

    @AfterEach
    void silenceListener() {
        PostCommit.action = () -> {};
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDispatchInHibernatesPostCommitListenerIsStored(boolean rollBack) {
        PostCommit.action = () -> host.queuety().dispatch("greet", "listener");

        host.transaction().executeWithoutResult(transaction -> {
            entities().persist(new Invoice(5));
            entities().flush();
            if (rollBack) {
                transaction.setRollbackOnly();
            }
        });

        assertThat(newGreetings()).isOne();
    }

    @Test
    void aNewTransactionInThatListenerStillDecidesAndMayRepeatAUniqueId() {
        JobRequest unique = JobRequest.of("elsewhere", "").unique("invoice 6");
        TransactionTemplate fresh = new TransactionTemplate(host.bean(PlatformTransactionManager.class));
        fresh.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
        List<Long> ids = new ArrayList<>();
        PostCommit.action = () -> fresh.executeWithoutResult(transaction -> {
            ids.add(host.queuety().dispatch(unique));
            host.queuety().dispatch("greet", "rolled back");
            transaction.setRollbackOnly();
        });

        host.transaction().executeWithoutResult(transaction -> {
            entities().persist(new Invoice(6));
            ids.add(host.queuety().dispatch(unique));
        });

        assertThat(ids).hasSize(2).containsOnly(ids.get(0));
        assertThat(newGreetings()).isZero();
    }

    @Test
    void aLazyEntityIsRefusedWithAdviceThatFits() {
        host.bean(Billing.class).bill(7);
        ThrowingCallable dispatchProxy = () -> host.transaction()
                .execute(transaction ->
                        host.queuety().dispatch("elsewhere", entities().getReference(Invoice.class, 7L)));
        Invoice detached = host.transaction().execute(transaction -> entities().getReference(Invoice.class, 7L));

        for (ThrowingCallable dispatch :
                List.of(dispatchProxy, () -> host.queuety().dispatch("elsewhere", List.of(detached)))) {
            assertThatIllegalArgumentException()
                    .isThrownBy(dispatch)
                    .withMessageContaining("Dispatch the entity's id")
                    .withMessageNotContaining("cycles");
        }
    }

    private static EntityManager entities() {
        return SharedEntityManagerCreator.createSharedEntityManager(host.bean(EntityManagerFactory.class));
    }

    @Test
    void queuetyWorksOutsideTransactions() {
        host.assertQueuetyWorks();
    }

    private static List<Long> invoices() {
        return database.jdbc().queryForList("SELECT id FROM invoice", Long.class);
    }

    private long newGreetings() {
        return host.jobs().count(JobQuery.all().handler("greet")) - greetingsBefore;
    }
}
