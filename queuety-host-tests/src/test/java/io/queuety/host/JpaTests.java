package io.queuety.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Job;
import io.queuety.JobContext;
import io.queuety.JobQuery;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyTemplate;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import jakarta.persistence.Entity;
import jakarta.persistence.EntityManager;
import jakarta.persistence.Id;
import jakarta.persistence.PersistenceContext;
import jakarta.persistence.Table;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;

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

    @BeforeParameterizedClassInvocation
    static void start(TestDatabase kind) {
        database = kind.create();
        // Deferring reverses Spring Boot's order of initializers, which must not make a cycle with Queuety's.
        host = Host.start(
                Billing.class,
                database.url(),
                "spring.autoconfigure.exclude=${host.batch}",
                "spring.jpa.hibernate.ddl-auto=create-only",
                "spring.jpa.defer-datasource-initialization=" + (kind == TestDatabase.POSTGRESQL));
        assertThat(host.bean(PlatformTransactionManager.class)).isInstanceOf(JpaTransactionManager.class);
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
