package io.queuety.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import io.queuety.Explanation;
import io.queuety.Explanation.Reason;
import io.queuety.Job;
import io.queuety.JobBatchId;
import io.queuety.JobBatchRequest;
import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.QueuetyTemplate;
import io.queuety.internal.completion.Completion;
import io.queuety.internal.limit.Capacity;
import io.queuety.internal.store.Store;
import io.queuety.support.ScratchDatabase;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Jobs that await a signal or sleep, and {@code runNow}. */
abstract class WaitsContract extends Part {

    private static final Script.Act AWAIT = (payload, job) ->
            job.reportResult(job.await(payload, String.class, HOUR).orElse("timed out"));

    WaitsContract(ScratchDatabase database) {
        super(database);
    }

    @Test
    void aJobWaitsWithoutAnAttemptAndGoesOnWhereItWas() {
        App app = manual("handlers.a.max-attempts=1");
        List<String> ran = new ArrayList<>();
        app.script().on("a", (payload, job) -> {
            try {
                job.step("submit", Boolean.class, () -> ran.add("submit"));
                Script.Order order =
                        job.await("order 🍵", Script.Order.class, HOUR).orElseThrow();
                job.sleep("cool off", HOUR);
                job.reportResult(order);
            } catch (Exception e) {
                ran.add("caught");
            }
        });
        long id = app.dispatch(A);

        app.drain();
        assertThat(app.job(id)).returns(JobStatus.PENDING, Job::status).returns(0, Job::attempts);
        assertThat(app.explain(id))
                .returns(Reason.SIGNAL, Explanation::reason)
                .returns(Optional.empty(), Explanation::estimatedStart);
        assertThat(app.jobs().waitOf(id).orElseThrow().name()).isEqualTo("order 🍵");
        assertThat(app.jobs().runNow(JobQuery.all())).isZero();

        assertThat(client().queuety().signal("order 🍵", new Script.Order("tea", 2)))
                .isTrue();
        assertThat(app.queuety().signal("order 🍵", new Script.Order("coffee", 3)))
                .isFalse();
        assertThat(app.jobs().waitOf(id)).isEmpty();
        app.drain();
        assertThat(app.explain(id).reason()).isEqualTo(Reason.SLEEPING);
        assertThat(app.after(HOUR.minusMinutes(1))).isEmpty();
        app.after(Duration.ofMinutes(1));

        assertThat(ran).containsExactly("submit");
        assertThat(app.jobs().result(id, Script.Order.class)).contains(new Script.Order("tea", 2));
        assertThat(app.jobs().log(id))
                .extracting(LogEntry::outcome)
                .containsExactly(Outcome.SUSPENDED, Outcome.SUSPENDED, Outcome.COMPLETED);
    }

    @Test
    void aSignalThatComesBeforeOrDuringTheRunIsNotMissed() {
        App app = manual();
        app.queuety().signal("before", "early");
        app.script().on("a", AWAIT);
        app.script().on("b", (payload, job) -> {
            try {
                AWAIT.on(payload, job);
            } finally {
                // The await has found nothing, and the run's end has yet to be stored.
                app.queuety().signal(payload, "just then");
            }
        });
        long before = app.dispatch(JobRequest.of("a", "before"));
        long during = app.dispatch(JobRequest.of("b", "during"));

        app.drain();

        assertThat(app.jobs().log(before)).hasSize(1);
        assertThat(app.jobs().result(before, String.class)).contains("early");
        assertThat(app.jobs().result(during, String.class)).contains("just then");
    }

    @Test
    void noSignalIsMissedInARaceWithItsAwait() {
        App app = worker("worker.sleep=20ms");
        App sender = client();
        app.script().on("a", AWAIT);
        AtomicInteger names = new AtomicInteger();

        inParallel(3, () -> {
            for (int i = 0; i < 30; i++) {
                String name = "race " + names.incrementAndGet();
                app.dispatch(JobRequest.of("a", name));
                LockSupport.parkNanos(i * 500_000L);
                sender.queuety().signal(name, "go");
            }
        });

        app.awaitCount(JobStatus.COMPLETED, 90);
    }

    @Test
    void anAwaitThatBeginsWhileItsSignalIsCommittingGetsIt() {
        App app = worker("worker.sleep=20ms");
        assumeThat(app.jdbc().execute((Connection same) -> same.getMetaData().getDatabaseProductName()))
                .as("Elsewhere a signal commits before it is delivered")
                .isEqualTo("PostgreSQL");
        app.script().on("a", AWAIT);
        long first = app.dispatch(JobRequest.of("a", "slow"));
        soon().until(() -> app.jobs().waitOf(first).isPresent());
        Supplier<Long> blocked = () -> app.jdbc()
                .queryForObject(
                        "SELECT COUNT(*) FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'",
                        Long.class);

        try (OpenTransaction inTheWay =
                OpenTransaction.in(app, () -> app.jdbc().execute("SELECT 1 FROM queuety_waits FOR UPDATE"))) {
            CompletableFuture<Boolean> sent = CompletableFuture.supplyAsync(
                    () -> app.queuety().signal("slow", "go"), work -> new Thread(work).start());
            soon().until(() -> blocked.get() == 1);
            long second = app.dispatch(JobRequest.of("a", "slow"));
            soon().until(() -> blocked.get() == 2 || app.jobs().waitOf(second).isPresent());
            inTheWay.rollBack();
            assertThat(sent.join()).isTrue();
        }

        app.awaitCount(JobStatus.COMPLETED, 2);
    }

    @Test
    void aJobThatIsLockedWhenItsSignalComesGetsItAfterwards() {
        App app = worker("worker.sleep=20ms");
        app.script().on("a", AWAIT);
        List<Long> ids = app.dispatch(2, JobRequest.of("a", "go"));
        soon().until(() -> ids.stream().allMatch(id -> app.jobs().waitOf(id).isPresent()));

        try (OpenTransaction inTheWay = OpenTransaction.in(
                app,
                () -> app.jdbc().queryForList("SELECT id FROM queuety_states WHERE id = ? FOR UPDATE", ids.get(0)))) {
            assertThat(client().queuety().signal("go", "now")).isTrue();
            app.awaitStatus(ids.get(1), JobStatus.COMPLETED);
            assertThat(app.context().getBean(Store.class).signals().undelivered())
                    .containsExactly("go");
            inTheWay.rollBack();
        }

        app.awaitCount(JobStatus.COMPLETED, 2);
        soon().until(() ->
                app.context().getBean(Store.class).signals().undelivered().isEmpty());
    }

    @Test
    void anAwaitThatHasTimedOutStaysSoAndAValueOutlivesItsSignal() {
        App app = manual();
        app.script().on("a", (payload, job) -> {
            List<String> got = List.of(
                    job.await("late", String.class, HOUR).orElse("none"),
                    job.await("kept", String.class, HOUR).orElse("none"));
            job.sleep("long", Duration.ofDays(30));
            job.reportResult(String.join(" ", got));
        });
        long id = app.dispatch(A);
        app.drain();
        app.after(HOUR);
        app.queuety().signal("late", "too late");
        app.queuety().signal("kept", "value");
        app.drain();

        RetentionStep.runAfter(app, Duration.ofDays(6));
        assertThat(app.queuety().signal("kept", "other")).isFalse();
        RetentionStep.runAfter(app, Duration.ofDays(2));
        assertThat(app.queuety().signal("kept", "other")).isTrue();
        app.after(Duration.ofDays(22));

        assertThat(app.jobs().result(id, String.class)).contains("none value");
    }

    @Test
    void aSignalFollowsItsTransactionAndHoldsUpNoJobMeanwhile() {
        App app = manual();
        app.script().on("a", AWAIT);
        long first = app.dispatch(JobRequest.of("a", "done"));
        app.drain();

        OpenTransaction.in(app, () -> app.queuety().signal("done", "undone")).rollBack();
        assertThat(app.drain()).isEmpty();
        try (OpenTransaction open = OpenTransaction.in(app, () -> app.queuety().signal("done", "kept"))) {
            long second = app.dispatch(JobRequest.of("a", "done"));
            assertThat(AnotherThread.call(app::drain))
                    .extracting(LogEntry::outcome)
                    .containsExactly(Outcome.SUSPENDED);
            open.commit();
            assertThat(app.jobs().waitOf(second)).isEmpty();
        }

        assertThat(app.drain()).hasSize(2);
        assertThat(app.jobs().result(first, String.class)).contains("kept");
    }

    @Test
    void aRepeatLeavesItsTransactionUsableAndASignalJustAfterACommitHolds() {
        App app = manual();
        TransactionTemplate snapshot = new TransactionTemplate(app.transaction().getTransactionManager());
        snapshot.setIsolationLevel(TransactionDefinition.ISOLATION_REPEATABLE_READ);
        app.script().on("a", AWAIT);

        long id = snapshot.execute(status -> {
            app.jobs().count(JobQuery.all());
            AnotherThread.run(() -> app.queuety().signal("theirs", "first"));
            assertThat(app.queuety().signal("theirs", "second")).isFalse();
            assertThat(app.queuety().signal("ours", "first")).isTrue();
            assertThat(app.queuety().signal("ours", "second")).isFalse();
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    app.queuety().signal("after", "committed");
                }
            });
            return app.dispatch(JobRequest.of("a", "after"));
        });

        app.drain();
        assertThat(app.jobs().result(id, String.class)).contains("committed");
    }

    @Test
    void aWorkerDeliversWhatASenderLeftWhenItDied() {
        App app = worker("worker.sleep=20ms");
        app.script().on("a", AWAIT);
        long id = app.dispatch(JobRequest.of("a", "left"));
        soon().until(() -> app.jobs().waitOf(id).isPresent());

        app.jdbc().update("INSERT INTO queuety_signals (name, signal_value) VALUES ('left', '\"found\"')");

        app.awaitStatus(id, JobStatus.COMPLETED);
        assertThat(app.jobs().result(id, String.class)).contains("found");
    }

    @Test
    void oneSignalWakesMoreJobsThanAPageHolds() {
        App app = worker("worker.sleep=20ms");
        app.script().on("a", AWAIT);
        app.dispatch(520, JobRequest.of("a", "all"));
        soon().until(() ->
                app.jdbc().queryForObject("SELECT COUNT(*) FROM queuety_states WHERE suspended", Long.class) == 520);

        client().queuety().signal("all", "go");

        app.awaitCount(JobStatus.COMPLETED, 520);
    }

    @Test
    void runNowEndsADelayABackOffAndASleep() {
        App app = manual();
        app.script().on("a", (payload, job) -> {
            job.sleep("first", HOUR);
            job.sleep("second", HOUR);
        });
        app.script().throwOnce("b", new IOException("down"));
        long sleeper = app.dispatch(A);
        app.dispatch(B);
        app.dispatch(C.delay(HOUR));
        long other = app.dispatch(C.delay(HOUR).tag("other"));
        app.drain();

        assertThat(app.jobs().runNow(JobQuery.all().tag("other"))).isOne();
        assertThat(app.drain()).extracting(LogEntry::jobId).containsExactly(other);
        assertThat(app.jobs().runNow(JobQuery.all())).isEqualTo(3);
        assertThat(app.jobs().runNow(JobQuery.all())).isZero();
        app.drain();

        assertThat(app.count(JobStatus.COMPLETED)).isEqualTo(3);
        assertThat(app.jobs().waitOf(sleeper).orElseThrow().name()).isEqualTo("second");
    }

    @Test
    void aJobThatIsBackFromAWaitIsSuspectedOfACrashOnlyOnceItsWorkerIsLost() {
        App app = manual();
        app.script().on("a", AWAIT);
        long id = app.dispatch(JobRequest.of("a", "go"));
        app.drain();
        app.queuety().signal("go", "now");
        Capacity one = new Capacity(1, 1, false);

        assertThat(app.claim(one).claims())
                .singleElement()
                .matches(claim -> claim.attempts().resumed());
        app.jdbc().update("UPDATE queuety_states SET lease_id = -1");
        app.context().getBean(Completion.class).rescue(List.of(id));

        assertThat(app.claim(one).claims())
                .singleElement()
                .matches(claim -> !claim.attempts().resumed());
    }

    @Test
    void eachRunOfAWaitingJobCountsInItsLimits() {
        App app = manual("handlers.a.rate-limit.max=1", "handlers.a.rate-limit.window=10m");
        app.script().on("a", AWAIT);
        long id = app.dispatch(JobRequest.of("a", "go"));
        app.drain();

        app.queuety().signal("go", "now");

        assertThat(app.drain()).isEmpty();
        assertThat(app.explain(id).reason()).isEqualTo(Reason.LIMITED);
        assertThat(app.after(Duration.ofMinutes(10))).hasSize(1);
    }

    @Test
    void aKeyABatchAndAChainWaitWithTheirJob() {
        App app = worker("handlers.a.ordered=true", "worker.sleep=50ms");
        app.script().on("a", AWAIT);
        app.queuety().signal("second", "go");
        JobBatchId batch = app.batches()
                .dispatch(JobBatchRequest.of(List.of(JobRequest.of("a", "first").key("k")))
                        .onSuccess(C));
        long first = app.jobs().search(JobQuery.all().batch(batch), 0, 1).get(0).id();
        app.dispatch(JobRequest.of("a", "second").key("k"));
        app.dispatch(B.after(first));
        soon().until(() -> app.jobs().waitOf(first).isPresent());
        app.awaitStatus(app.dispatch(JobRequest.of("a", "second").key("other")), JobStatus.COMPLETED);
        assertThat(app.script().calls()).hasSize(2);

        app.queuety().signal("first", "go");

        app.awaitCount(JobStatus.COMPLETED, 5);
        assertThat(app.script().calls("a"))
                .filteredOn(call -> call.key().equals("k"))
                .extracting(Script.Call::payload)
                .containsExactly("first", "first", "second");
    }

    @Test
    void aWaitingJobExpiresAndCanBeAbortedAndRetried() {
        App app = manual();
        app.script().on("a", AWAIT);
        long expiring = app.dispatch(JobRequest.of("a", "never").expireAfter(Duration.ofMinutes(10)));
        long aborted = app.dispatch(JobRequest.of("a", "later"));
        app.drain();

        app.jobs().abort(JobQuery.all().id(aborted));
        app.queuety().signal("later", "kept");
        assertThat(app.after(Duration.ofMinutes(11))).isEmpty();
        assertThat(app.job(expiring).error().orElseThrow()).contains("Expired");
        app.jobs().retry(JobQuery.all().id(aborted));
        app.drain();

        assertThat(app.jobs().result(aborted, String.class)).contains("kept");
    }

    @Test
    void aHandlerThatCatchesEverythingStillWaitsAndRunsNoLaterStep() {
        App app = manual();
        List<String> ran = new ArrayList<>();
        app.script().on("a", (payload, job) -> {
            assertThatThrownBy(() -> job.sleep("nap", HOUR));
            assertThatThrownBy(() -> job.step("later", Boolean.class, () -> ran.add("later")));
        });
        app.dispatch(A);

        assertThat(app.drain()).extracting(LogEntry::outcome).containsExactly(Outcome.SUSPENDED);
        assertThat(ran).isEmpty();
    }

    @Test
    void aWaitThatBreaksTheRulesFailsItsJobWithTheCure() {
        App app = manual("handlers.b.transactional=true");
        app.queuety().signal("text", "secret");
        Map<String, Script.Act> faults = Map.of(
                "signal 'text' cannot be read as java.lang.Integer",
                        (payload, job) -> job.await("text", Integer.class, HOUR),
                "between two steps",
                        (payload, job) -> job.step(
                                "s",
                                Boolean.class,
                                () -> job.await("x", String.class, HOUR).isEmpty()),
                "inside a step, and wait outside",
                        (payload, job) -> app.transaction().executeWithoutResult(status -> job.sleep("x", HOUR)),
                "limit is 255", (payload, job) -> job.sleep("x".repeat(256), HOUR),
                "length of the wait 'x'", (payload, job) -> job.sleep("x", HOUR.negated()),
                "used twice",
                        (payload, job) -> {
                            job.sleep("x", Duration.ZERO);
                            job.sleep("x", Duration.ZERO);
                        });
        faults.forEach((cure, act) -> {
            app.script().on("a", act);
            long id = app.dispatch(A);
            app.drain();

            assertThat(app.job(id).status()).as(cure).isEqualTo(JobStatus.FAILED);
            assertThat(app.job(id).error().orElseThrow()).contains(cure).doesNotContain("secret");
        });
        app.script().on("b", AWAIT);
        long transactional = app.dispatch(JobRequest.of("b", "text"));
        app.drain();

        assertThat(app.job(transactional).error().orElseThrow()).contains("Take transactional off");
    }

    @Test
    void aBadSignalIsRefusedInItsCaller() {
        QueuetyTemplate queuety = client().queuety();

        assertThatIllegalArgumentException()
                .isThrownBy(() -> queuety.signal("", 1))
                .withMessageContaining("empty");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> queuety.signal("x".repeat(256), 1))
                .withMessageContaining("255");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> queuety.signal("x", null))
                .withMessageContaining("such as true");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> queuety.signal("x", "y".repeat(1 << 20)))
                .withMessageContaining("1 MiB");
        assertThat(Stream.of("x", "X", "x ", "🍵".repeat(255))).allMatch(name -> queuety.signal(name, 1));
    }
}
