package io.queuety.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.tuple;

import io.queuety.BudgetEvent;
import io.queuety.Explanation;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.Permit;
import io.queuety.PermitRefusedException;
import io.queuety.PermitRequest;
import io.queuety.UnitStatus;
import io.queuety.contract.FakeProvider.Reply;
import io.queuety.support.ScratchDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationListener;

/** Prices, and a budget for each key. */
abstract class BudgetsContract extends Part {

    /** A call of {@link FakeProvider#ask} uses 100 and 20 tokens, which is 600 micros. It may cost 1,200 or so. */
    static final String[] METERED = {
        "limits.claude.provider=anthropic",
        "limits.claude.prices.input=3.00",
        "limits.claude.prices.output=15",
        "limits.spend.budget=0.003",
        "limits.spend.resets=0 0 0 1 * *",
        "limits.spend.per-key=true",
        "handlers.a.limits=claude,spend"
    };

    static final String[] BY_HAND = {
        "limits.llm.prices.input=0.25",
        "limits.llm.prices.output=2",
        "limits.spend.budget=0.001",
        "limits.spend.window=30d",
        "limits.spend.per-key=true",
        "handlers.a.limits=llm,spend",
        "handlers.b.limits=spend"
    };

    private final List<BudgetEvent> events = new CopyOnWriteArrayList<>();

    BudgetsContract(ScratchDatabase database) {
        super(database);
    }

    @Test
    void aKeyOutOfMoneyWaitsForANewPlanOrTheResetAndDelaysNoOther() {
        App app = listening(manual(METERED));
        app.tester().advance(Duration.between(Instant.now(), nextReset(app)).plusHours(1));
        FakeProvider claude = new FakeProvider(app, "claude");
        app.script().on("a", (payload, job) -> claude.ask());
        List<Long> ids = app.dispatch(12, A.key("poor"));

        assertThat(app.drain())
                .filteredOn(run -> run.outcome() != Outcome.DEFERRED)
                .hasSize(4)
                .allMatch(run -> run.costs().get("micros") == 600);
        assertThat(claude.received).hasSize(4);
        assertThat(spent(app, "poor")).isEqualTo(2_400);
        assertThat(app.limiter().isLimited("spend", "poor"))
                .as("though 600 are left")
                .isTrue();
        assertThat(app.limiter().isLimited("spend", "other")).isFalse();
        assertThat(app.explain(ids.get(4)).message()).contains("The budget 'spend' for its key");
        assertThat(app.explain(ids.get(4)).earliestStart()).contains(nextReset(app));
        assertThat(app.explain(ids.get(11)).message()).contains("The budget 'spend' for its key");
        assertThat(app.explain(ids.get(11)).earliestStart()).contains(nextReset(app));
        assertThat(events).containsExactly(event("poor", 2_400, 3_000), event("poor", 2_400, 3_000));

        app.dispatch(A.key("other"));
        assertThat(app.drain()).hasSize(1);
        app.limiter().registerUnit("spend", "poor", "micros", 4_200);
        assertThat(app.limiter().isLimited("spend", "poor")).isFalse();
        assertThat(completed(app.drain())).isEqualTo(2);
        assertThat(events).as("once in each period").hasSize(2);

        assertThat(completed(app.after(Duration.ofDays(31)))).isEqualTo(6);
        assertThat(events).hasSize(3);
    }

    @Test
    void aCallThatNoMoneyCouldSendIsNotHeldByItsBudget() {
        App app = listening(manual(with(METERED, "limits.claude.units.input=1000")));
        FakeProvider claude = new FakeProvider(app, "claude");
        app.script()
                .on(
                        "a",
                        (payload, job) ->
                                claude.call("POST /v1/messages", FakeProvider.prompt("claude", 100_000, 50), null));
        long id = app.dispatch(A.key("poor"));

        app.drain();

        assertThat(app.job(id).status()).isEqualTo(JobStatus.FAILED);
        assertThat(events).isEmpty();
        assertThat(app.limiter().isLimited("spend", "poor")).isFalse();
    }

    @Test
    void theFirstJobThatFindsNoMoneyHoldsItsKeysBacklog() {
        App app = worker(with(METERED, "limits.spend.resets=0 0 0 1 1 *", "worker.threads=4", "worker.sleep=20ms"));
        FakeProvider claude = new FakeProvider(app, "claude");
        app.script().on("a", (payload, job) -> claude.ask());
        app.dispatch(300, A.key("poor"));
        soon().until(() -> claude.received.size() == 4 && app.limiter().isLimited("spend", "poor"));

        for (int others = 1; others <= 10; others++) {
            app.dispatch(A.key("other " + others));
            int calls = 4 + others;
            soon().until(() -> claude.received.size() == calls);
        }

        assertThat(app.script().calls())
                .filteredOn(call -> call.key().equals("poor"))
                .hasSizeLessThan(30);
    }

    @Test
    void oneKeysLargeCallsHoldNoOtherKeyThatCanAffordItsOwn() {
        App app = listening(manual(with(METERED, "limits.spend.resets=0 0 0 1 1 *")));
        FakeProvider claude = new FakeProvider(app, "claude");
        Runnable large = () -> claude.call("POST /v1/messages", FakeProvider.prompt("claude", 400, 4_000), null);
        app.script().on("a", (payload, job) -> {
            if (payload.equals("large")) {
                large.run();
                job.reportCost("micros", 50_000);
            } else {
                claude.ask();
            }
        });
        app.limiter().registerUnit("spend", "rich", "micros", 1_000_000);
        app.dispatch(JobRequest.of("a", "large").key("rich"));
        long tooLarge = app.dispatch(JobRequest.of("a", "large").key("poor").maxAttempts(1));
        app.drain();
        assertThatExceptionOfType(PermitRefusedException.class)
                .isThrownBy(() -> inPermit(app, "poor", large))
                .withMessageContaining("The budget 'spend'");

        app.dispatch(3, A.key("small"));
        assertThat(completed(app.drain())).isEqualTo(3);
        for (int call = 0; call < 3; call++) {
            inPermit(app, "web", claude::ask);
        }

        assertThat(events).extracting(BudgetEvent::key).containsOnly(Optional.of("poor"));
        app.limiter().registerUnit("spend", "poor", "micros", 1_000_000);
        app.after(HOUR);
        assertThat(app.jobs().find(tooLarge).orElseThrow().status()).isEqualTo(JobStatus.COMPLETED);
    }

    @Test
    void aSmallCallPassesWhereALargerOneWasRefusedAndTheKeyIsThenNotLimited() {
        App app = manual(with(METERED, "limits.spend.resets=0 0 0 1 1 *"));
        FakeProvider claude = new FakeProvider(app, "claude");
        inPermit(app, "k", claude::ask);
        assertThatExceptionOfType(PermitRefusedException.class)
                .isThrownBy(() -> inPermit(
                        app,
                        "k",
                        () -> claude.call("POST /v1/messages", FakeProvider.prompt("claude", 400, 150), null)));
        assertThat(app.limiter().isLimited("spend", "k")).isTrue();

        inPermit(app, "k", claude::ask);

        assertThat(app.limiter().isLimited("spend", "k")).isFalse();
    }

    @Test
    void anAgentsCallGoesOutOnlyIfItsWorstCaseFitsAndItsJobThenWaitsWithoutAnAttempt() {
        App app = manual(with(METERED, "limits.spend.resets=0 0 0 1 1 *"));
        FakeProvider claude = new FakeProvider(app, "claude");
        app.script().on("a", (payload, job) -> {
            for (int turn = 0; turn < 6; turn++) {
                job.step("turn " + turn, String.class, claude::ask);
            }
        });
        long id = app.dispatch(A.key("k").maxAttempts(1));

        assertThat(app.drain()).extracting(LogEntry::outcome).containsExactly(Outcome.DEFERRED);
        assertThat(claude.received).hasSize(4);
        assertThat(app.explain(id).reason()).isEqualTo(Explanation.Reason.LIMITED);
        assertThat(app.limiter().isLimited("spend", "k")).isTrue();

        app.limiter().registerUnit("spend", "k", "micros", 10_000);
        assertThat(app.drain()).extracting(LogEntry::outcome).containsExactly(Outcome.COMPLETED);
        assertThat(spent(app, "k")).isEqualTo(3_600);
    }

    @Test
    void refusedCallsCostNothingAndACallBeforeAFailureIsPaidFor() {
        App app = manual(with(METERED, "handlers.a.backoff=1s"));
        FakeProvider claude = new FakeProvider(app, "claude");
        claude.answersNext(
                Reply.error(429, "rate_limit_error", "slow down").with("retry-after", 1),
                Reply.error(500, "api_error", "oops"));
        app.script().on("a", (payload, job) -> {
            job.step("ask", String.class, claude::ask);
            if (!job.isLastAttempt()) {
                throw new IllegalStateException("after the call");
            }
        });
        long id = app.dispatch(A.key("k"));

        for (int i = 0; i < 4; i++) {
            app.after(Duration.ofSeconds(10));
        }

        assertThat(app.jobs().log(id))
                .extracting(LogEntry::outcome, run -> run.costs().get("micros"))
                .containsExactly(
                        tuple(Outcome.DEFERRED, 0L),
                        tuple(Outcome.FAILED, 0L),
                        tuple(Outcome.FAILED, 600L),
                        tuple(Outcome.COMPLETED, 0L));
        assertThat(spent(app, "k")).isEqualTo(600);
    }

    @Test
    void aRunIsRoundedUpOnceAndMayAddMoneyByHand() {
        App app = manual(with(METERED, "limits.claude.prices.input=0.001", "limits.claude.prices.output=0.01"));
        FakeProvider claude = new FakeProvider(app, "claude");
        app.script().on("a", (payload, job) -> {
            for (int turn = 0; turn < 5; turn++) {
                claude.ask();
            }
            if (job.key().orElseThrow().equals("tools")) {
                job.reportCost("micros", 50);
            }
        });
        app.dispatch(A.key("k"));
        app.dispatch(A.key("tools"));

        assertThat(app.drain()).extracting(run -> run.costs().get("micros")).containsExactly(2L, 50L);
        assertThat(spent(app, "k")).as("five times 0.3").isEqualTo(2);
        assertThat(spent(app, "tools")).isEqualTo(50);
    }

    @Test
    void aCallWithAPriceMustBelongToARunOrAPermit() {
        App app = manual(METERED);
        FakeProvider claude = new FakeProvider(app, "claude");

        assertThatIllegalStateException().isThrownBy(claude::ask).withMessageContainingAll("no owner", "Queuety-Run");
        try (Permit permit =
                app.limiter().acquire(PermitRequest.of("claude").limits("spend").key("web"))) {
            assertThat(permit.granted()).isTrue();
            claude.ask();
        }

        assertThat(claude.received).hasSize(1);
        assertThat(spent(app, "web")).isEqualTo(600);
    }

    @Test
    void whatAHandlerReportsIsPricedAndANewPriceChangesNoPastCost() {
        App app = manual(BY_HAND);
        Script.Act report = (payload, job) -> {
            job.reportCost("input", 401);
            job.reportCost("output", 100);
        };
        app.script().on("a", report);
        app.dispatch(5, A.key("k").cost("input", 800).cost("output", 100));

        assertThat(app.drain()).as("a third would have 602 + 400 in all").hasSize(2);
        app.close();

        App dearer = manual(with(BY_HAND, "limits.llm.prices.output=3", "limits.spend.budget=0.00115"));
        dearer.script().on("a", report);
        assertThat(dearer.drain())
                .extracting(LogEntry::costs)
                .containsExactly(Map.of("input", 401L, "output", 100L, "micros", 401L));
        assertThat(spent(dearer, "k")).isEqualTo(301 + 301 + 401);
    }

    @Test
    void oneKeysLargeReportsHoldNoOtherKeyWhoseRunsAreSmall() {
        App app = manual(BY_HAND);
        app.script().on("a", (payload, job) -> job.reportCost("output", payload.equals("large") ? 50_000 : 50));
        app.limiter().registerUnit("spend", "rich", "micros", 1_000_000);
        app.dispatch(A.key("small"));
        app.drain();
        app.dispatch(JobRequest.of("a", "large").key("rich"));
        app.drain();
        RetentionStep.runAfter(app, Duration.ofDays(10));

        app.dispatch(20, A.key("small"));

        assertThat(app.drain())
                .as("each is admitted with twice its key's own 100")
                .hasSize(8);
        assertThat(spent(app, "small")).isEqualTo(900);
    }

    @Test
    void keysWhoseRunsAreAlikeSpendTheirWholeBudgets() {
        App app = manual(BY_HAND);
        app.script().on("a", (payload, job) -> job.reportCost("output", 50));
        app.dispatch(12, A.key("one"));
        app.dispatch(12, A.key("other"));

        app.drain();

        assertThat(List.of(spent(app, "one"), spent(app, "other"))).containsOnly(1_000L);
    }

    @Test
    void aRetryDoesNotPayAgainForAFinishedStep() {
        App app = manual(BY_HAND);
        app.script().on("a", (payload, job) -> {
            job.step("ask", String.class, () -> {
                job.reportCost("output", 100);
                return "answer";
            });
            if (job.attempt() == 1) {
                throw new IllegalStateException("after the call");
            }
        });
        long id = app.dispatch(A.key("k").cost("output", 150));

        app.drain();
        app.after(HOUR);

        assertThat(app.job(id).status()).isEqualTo(JobStatus.COMPLETED);
        assertThat(spent(app, "k")).isEqualTo(200);
    }

    @Test
    void workUnderABudgetThatNoPriceFeedsIsRefused() {
        long early = client().dispatch(B);
        App app = manual(BY_HAND);

        assertThatIllegalArgumentException()
                .isThrownBy(() -> app.dispatch(B))
                .withMessageContainingAll("'spend'", "for free", "prices");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> app.limiter().tryAcquire("spend"))
                .withMessageContaining("for free");
        app.dispatch(B.cost("micros", 30));
        app.dispatch(B.limits("llm").cost("output", 10));

        assertThat(app.drain()).hasSize(2);
        assertThat(app.job(early).error().orElseThrow()).contains("for free");
        assertThat(app.limiter().status("spend").units()).containsEntry("micros", new UnitStatus(50, 1_000));
    }

    @Test
    void aRefusedPermitHoldsWorkBackToo() {
        App app = listening(manual(BY_HAND));
        PermitRequest request =
                PermitRequest.of("spend").key("k").cost("micros", 600).maxWait(Duration.ZERO);
        app.limiter().acquire(request).close();

        assertThatExceptionOfType(PermitRefusedException.class)
                .isThrownBy(() -> app.limiter().acquire(request));

        assertThat(app.limiter().isLimited("spend", "k")).isTrue();
        soon().untilAsserted(() -> assertThat(events).containsExactly(event("k", 600, 1_000)));
    }

    private App listening(App app) {
        app.context().addApplicationListener(ApplicationListener.forPayload((Object event) -> {
            if (event instanceof BudgetEvent budget) {
                events.add(budget);
            }
        }));
        return app;
    }

    private static void inPermit(App app, String key, Runnable call) {
        try (Permit permit =
                app.limiter().acquire(PermitRequest.of("claude").limits("spend").key(key))) {
            assertThat(permit.granted()).isTrue();
            call.run();
        }
    }

    private static long completed(List<LogEntry> runs) {
        return runs.stream().filter(run -> run.outcome() == Outcome.COMPLETED).count();
    }

    private static BudgetEvent event(String key, long used, long max) {
        return new BudgetEvent("spend", Optional.of(key), used, max);
    }

    private static Instant nextReset(App app) {
        return app.limiter().status("spend").limit().orElseThrow().nextReset().orElseThrow();
    }

    private static long spent(App app, String key) {
        return app.limiter().status("spend", key).units().get("micros").used();
    }
}
