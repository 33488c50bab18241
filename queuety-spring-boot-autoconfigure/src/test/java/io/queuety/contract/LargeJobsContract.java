package io.queuety.contract;

import static io.queuety.contract.FakeProvider.prompt;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Explanation;
import io.queuety.Explanation.Reason;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.Priority;
import io.queuety.contract.FakeProvider.Reply;
import io.queuety.support.ScratchDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One key's large jobs and calls, beside other keys' small ones under the same quota. */
abstract class LargeJobsContract extends Part {

    private static final String[] WEIGHTED = {
        "limits.api.max=100", "limits.api.window=1h", "limits.api.weighted=true", "handlers.a.limits=api"
    };

    /** Three large calls fit, with room for some small ones beside them. */
    private static final String[] METERED = {
        "limits.claude.provider=anthropic",
        "limits.claude.window=1d",
        "limits.claude.units.input=100000",
        "handlers.a.limits=claude"
    };

    private static final JobRequest LARGE = JobRequest.of("a", "large").key("whale");
    private static final JobRequest SMALL = JobRequest.of("a", "small").key("alice");

    LargeJobsContract(ScratchDatabase database) {
        super(database);
    }

    @Test
    void onlyMuchSmallerJobsOfAnotherKeyAndNoLowerPriorityPassOne() {
        App app = manual(WEIGHTED);
        app.dispatch(3, LARGE.cost(60));
        assertThat(app.drain()).hasSize(1);

        app.dispatch(LARGE.cost(1));
        app.dispatch(A.key("not much smaller").cost(7));
        app.dispatch(A.key("low").priority(Priority.LOW));
        List<Long> small = app.dispatch(5, SMALL.cost(6));

        assertThat(app.drain()).extracting(LogEntry::jobId).containsExactlyElementsOf(small);
    }

    @Test
    void aJobThatNeedsTheWholeLimitIsPassedForOneWindow() {
        App app = manual(WEIGHTED);
        app.dispatch(SMALL);
        app.drain();
        long large = app.dispatch(LARGE.cost(100));
        app.drain();

        List<Integer> started = List.of(smallAfter(app, 25), smallAfter(app, 25), smallAfter(app, 25));

        assertThat(started).containsExactly(1, 1, 0);
        assertThat(app.after(ofMinutes(36))).extracting(LogEntry::jobId).containsExactly(large);
    }

    @Test
    void aJobThatWouldFitIsSaidToWaitForWhatHoldsTheFirstInItsLine() {
        App app = manual(WEIGHTED);
        List<Long> large = app.dispatch(2, LARGE.cost(60));
        long behind = app.dispatch(LARGE.cost(1));
        app.drain();

        Explanation said = app.explain(behind);

        assertThat(said.reason()).isEqualTo(Reason.LIMITED);
        assertThat(said.limit()).contains("api");
        assertThat(said.message()).contains("behind the job " + large.get(1));
        assertThat(said.earliestStart().orElseThrow()).isAfter(Instant.now().plus(ofMinutes(58)));
        assertThat(app.explain(app.dispatch(SMALL)).reason()).isEqualTo(Reason.READY);
    }

    @Test
    void aKeyKeepsItsOwnEstimateBesideAnotherKeysLargeCalls() {
        App app = metered(manual(with(
                METERED,
                "limits.claude.prices.input=3",
                "limits.claude.prices.output=15",
                "limits.spend.budget=1",
                "limits.spend.window=30d",
                "limits.spend.per-key=true",
                "handlers.a.limits=claude,spend")));
        app.dispatch(LARGE);
        app.drain();
        app.dispatch(SMALL);
        app.drain();
        app.dispatch(5, LARGE);
        assertThat(app.drain()).hasSize(2);

        List<Long> small = app.dispatch(20, SMALL);

        assertThat(app.explain(small.get(19)).estimatedStart().orElseThrow())
                .isBefore(Instant.now().plus(Duration.ofMinutes(5)));
        assertThat(app.drain()).extracting(LogEntry::jobId).containsExactlyElementsOf(small);

        List<Long> ofNewKey = app.dispatch(3, SMALL.key("new"));
        app.limiter().registerUnit("spend", "new", "micros", 50_000);
        assertThat(app.explain(ofNewKey.get(1)).estimatedStart().orElseThrow())
                .as("though the budget would not pay for two of the handler's usual runs")
                .isBefore(Instant.now().plus(Duration.ofDays(5)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"alice", "a new key"})
    void largeCallsThatComeAsASurpriseHoldNeitherOtherKeysCallsNorEveryThread(String key) {
        App app = metered(worker(with(METERED, "worker.threads=12", "worker.sleep=20ms", "defaults.timeout=10d")));
        app.awaitStatus(app.dispatch(SMALL), JobStatus.COMPLETED);

        List<Long> large = app.dispatch(12, LARGE);
        app.awaitCount(JobStatus.COMPLETED, 4);
        soon().until(() -> app.count(JobStatus.PROCESSING) <= 4);
        app.dispatch(20, SMALL.key(key));

        app.awaitCount(JobStatus.COMPLETED, 24);
        assertThat(large.stream().flatMap(id -> app.jobs().log(id).stream()))
                .extracting(LogEntry::outcome)
                .containsOnly(Outcome.COMPLETED, Outcome.DEFERRED);
        assertThat(app.count(JobStatus.PROCESSING))
                .as("large calls that still wait")
                .isPositive();
        assertThat(app.limiter().status("claude").units().get("input").used()).isEqualTo(3 * 30_000 + 21 * 100);
    }

    @Test
    void callsThatAreOnlyBeingSpreadDeferNoJob() {
        App app = worker("limits.claude.provider=anthropic", "handlers.a.limits=claude", "worker.threads=30");
        FakeProvider claude = new FakeProvider(app, "claude");
        claude.answers(Reply.using(100, 20).leaving("requests", 599, 600));
        app.script().on("a", (payload, job) -> claude.ask());

        app.dispatch(30, SMALL);

        soon().until(() -> claude.received.size() == 30 || app.script().calls().size() > 30);
        assertThat(app.script().calls()).hasSize(30);
    }

    private static int smallAfter(App app, int minutes) {
        app.tester().advance(ofMinutes(minutes));
        app.dispatch(SMALL);
        return app.drain().size();
    }

    private static App metered(App app) {
        FakeProvider small = new FakeProvider(app, "claude");
        FakeProvider large = new FakeProvider(app, "claude");
        large.answers(Reply.using(30_000, 20));
        app.script().on("a", (payload, job) -> {
            if (payload.equals("large")) {
                large.call("POST /v1/messages", prompt("claude", 110_000, 50), null);
            } else {
                small.ask();
            }
        });
        return app;
    }
}
