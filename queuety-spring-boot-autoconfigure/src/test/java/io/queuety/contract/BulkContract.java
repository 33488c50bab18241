package io.queuety.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.queuety.BulkJob;
import io.queuety.Explanation;
import io.queuety.Explanation.Reason;
import io.queuety.Job;
import io.queuety.JobBatchId;
import io.queuety.JobBatchRequest;
import io.queuety.JobContext;
import io.queuety.JobInterceptor;
import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.KeyUsage;
import io.queuety.LogEntry;
import io.queuety.NonRetryableException;
import io.queuety.Outcome;
import io.queuety.QueuetyHandler;
import io.queuety.RetryAfterException;
import io.queuety.internal.limit.Capacity;
import io.queuety.internal.maintenance.JobRescuer;
import io.queuety.internal.store.Store;
import io.queuety.support.ScratchDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.hamcrest.Matchers;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.annotation.Import;

/** Handlers that run many jobs at once. */
abstract class BulkContract extends Part {

    private static final JobRequest MANY = JobRequest.of("many", "");
    private static final Duration WAIT = Duration.ofMinutes(1);

    interface Act {
        void on(List<BulkJob<String>> jobs, JobContext run) throws Exception;
    }

    @Import(Script.class)
    static class Many implements JobInterceptor {

        final List<List<Long>> runs = new CopyOnWriteArrayList<>();
        final List<String> intercepted = new CopyOnWriteArrayList<>();
        volatile Act act = (jobs, run) -> {};

        @QueuetyHandler(value = "many", bulkSize = 10, bulkWait = "1m", backoff = "1h")
        void many(List<BulkJob<String>> jobs, JobContext run) throws Exception {
            runs.add(jobs.stream().map(job -> job.context().id()).toList());
            act.on(jobs, run);
        }

        @Override
        public void around(JobContext job, Invocation invocation) throws Exception {
            intercepted.add(job.attribute("tenant").orElse(""));
            invocation.proceed();
        }

        List<Integer> sizes() {
            return runs.stream().map(List::size).toList();
        }
    }

    private App app;
    private Many many;

    BulkContract(ScratchDatabase database) {
        super(database);
    }

    @Test
    void aRunStartsWhenItIsFullOrItsOldestJobHasWaitedAndEachJobHasItsOwnEnd() {
        byHand("handlers.many.rate-limit.max=5", "handlers.many.rate-limit.window=1h");
        many.act = (jobs, run) -> jobs.forEach(job -> job.context().reportResult(job.payload() + "!"));
        List<Long> ids = app.queuety()
                .dispatchAll(IntStream.range(0, 23)
                        .mapToObj(i -> JobRequest.of("many", "text " + i))
                        .toList());

        assertThat(app.drain()).extracting(LogEntry::jobId).isEqualTo(ids.subList(0, 20));
        assertThat(app.explain(ids.get(22)))
                .returns(Reason.GATHERING, Explanation::reason)
                .returns(Optional.of(app.job(ids.get(20)).runAt().plus(WAIT)), Explanation::estimatedStart);
        assertThat(app.after(WAIT.dividedBy(2))).isEmpty();
        assertThat(app.after(WAIT.dividedBy(2))).hasSize(3);

        assertThat(many.sizes()).containsExactly(10, 10, 3);
        assertThat(app.limiter().status("many").used()).isEqualTo(3);
        assertThat(app.job(ids.get(17)))
                .returns(JobStatus.COMPLETED, Job::status)
                .returns(1, Job::attempts);
        assertThat(app.jobs().result(ids.get(17), String.class)).contains("text 17!");
        assertThat(app.jobs().log(ids.get(17))).extracting(LogEntry::outcome).containsExactly(Outcome.COMPLETED);
        assertThat(app.jobs().bulkRunOf(ids.get(17))).isEqualTo(ids.subList(10, 20));
        assertThat(app.jobs().bulkRunOf(app.dispatch(MANY))).isEmpty();
        assertThat(usage("many")).extracting(KeyUsage::runs).containsExactly(3L);
    }

    @Test
    void aWorkerStartsARunAsSoonAsItFillsAndALoneJobAfterTheWait() {
        withWorker("worker.sleep=10m", "handlers.many.bulk-wait=3s");
        long lone = app.dispatch(MANY.key("lone"));
        for (JobRequest request : List.of(MANY, MANY.key("k"))) {
            long first = app.dispatch(9, request).get(0);
            app.awaitStatus(app.dispatch(A), JobStatus.COMPLETED);
            app.awaitStatus(app.dispatch(request), JobStatus.COMPLETED);
            assertThat(app.jobs().bulkRunOf(first)).hasSize(10);
            assertThat(waited(first)).isLessThan(Duration.ofSeconds(3));
        }
        app.awaitStatus(lone, JobStatus.COMPLETED);
        assertThat(waited(lone)).isBetween(Duration.ofSeconds(3), Duration.ofSeconds(20));
    }

    @Test
    void aRunIsOneRequestAndTheForecastKnowsThat() {
        byHand("limits.api.max=2", "limits.api.window=1h", "handlers.many.limits=api");
        List<Long> ids = app.dispatch(70, MANY);

        assertThat(app.drain()).hasSize(20);
        assertThat(app.limiter().status("api").used()).isEqualTo(2);
        assertThat(Stream.of(25, 39, 45, 69)
                        .map(job -> Duration.between(
                                        app.job(ids.get(job)).runAt(),
                                        app.explain(ids.get(job))
                                                .estimatedStart()
                                                .orElseThrow())
                                .toHours()))
                .containsExactly(1L, 1L, 2L, 3L);
        assertThat(app.after(HOUR)).hasSize(20);
    }

    @Test
    void aRunTakesOnlyAsManyAsFitAndCostsWhatItsJobsReport() {
        byHand("limits.api.window=1h", "limits.api.units.tokens=100", "handlers.many.limits=api");
        long tooLarge = app.queuety()
                .dispatchAll(List.of(MANY.cost("tokens", 30), MANY.cost("tokens", 70)))
                .get(1);
        app.jdbc().update("UPDATE queuety_states SET costs = '101 tokens' WHERE id = ?", tooLarge);
        app.dispatch(8, MANY.cost("tokens", 30));
        many.act = (jobs, run) -> {
            assertThat(tokens("api")).isEqualTo(90);
            jobs.get(0).context().reportCost("tokens", 25);
        };

        assertThat(app.drain()).extracting(run -> run.costs().get("tokens")).containsExactly(25L, 30L, 30L);
        assertThat(tokens("api")).isEqualTo(85);
        assertThat(app.after(WAIT)).isEmpty();
        assertThat(app.job(tooLarge).status()).isEqualTo(JobStatus.FAILED);

        many.act = (jobs, run) -> run.reportCost("tokens", 99);
        assertThat(app.after(HOUR)).extracting(run -> run.costs().get("tokens")).containsExactly(33L, 33L, 33L);
        assertThat(usage("api")).containsExactly(new KeyUsage(Optional.empty(), 2, 0, Map.of("tokens", 184L)));
    }

    @Test
    void aWeightedLimitCountsTheSumAndAnEstimateIsLearnedForOneJob() {
        byHand(
                "limits.rows.max=25",
                "limits.rows.window=1h",
                "limits.rows.weighted=true",
                "limits.api.window=1h",
                "limits.api.units.tokens=130");
        app.dispatch(20, MANY.cost(2).limits("rows"));
        app.after(WAIT);
        assertThat(many.sizes()).containsExactly(10, 2);
        app.jobs().cancel(JobQuery.all());

        many.act = (jobs, run) -> jobs.forEach(job -> job.context().reportCost("tokens", 10));
        app.dispatch(20, MANY.limits("api"));
        app.after(WAIT);
        assertThat(many.sizes()).containsExactly(10, 2, 10, 3);
        assertThat(tokens("api")).isEqualTo(130);
    }

    @Test
    void keysAndAttributesNeverMixAndAnInterceptorSeesEachRunOnce() {
        byHand(
                "encryption.current=k",
                "encryption.keys.k=" + Base64.getEncoder().encodeToString(new byte[32]));
        // The first two have one hash.
        List<String> tenants = Stream.concat(
                        Stream.of("Aa", "BB"), IntStream.range(0, 48).mapToObj(i -> "t" + i))
                .toList();
        List<Set<String>> seen = new ArrayList<>();
        many.act = (jobs, run) -> seen.add(jobs.stream()
                .map(job -> job.context().key().orElse("")
                        + job.context().attribute("tenant").orElse(""))
                .collect(Collectors.toSet()));
        app.queuety()
                .dispatchAll(IntStream.range(0, 500)
                        .mapToObj(i -> MANY.attribute("tenant", tenants.get(i % 50)))
                        .toList());
        app.queuety()
                .dispatchAll(IntStream.range(0, 20)
                        .mapToObj(i -> MANY.key("key " + i % 2))
                        .toList());

        app.drain();
        assertThat(many.sizes()).filteredOn(size -> size == 10).hasSize(50);
        app.after(WAIT);

        assertThat(app.count(JobStatus.COMPLETED)).isEqualTo(520);
        assertThat(seen).allMatch(run -> run.size() == 1);
        assertThat(many.intercepted).hasSameSizeAs(seen).containsAll(tenants);
    }

    @Test
    void aFullKeyHoldsOnlyItsOwnRunsAndAPoolChoosesOneMemberForARun() {
        byHand(
                "limits.each.max=2",
                "limits.each.window=1h",
                "limits.each.per-key=true",
                "limits.east.max=1",
                "limits.east.window=1h",
                "limits.west.max=9",
                "limits.west.window=1h",
                "limits.gpt.any-of=east,west",
                "handlers.many.limits=each,gpt");
        List<String> chosen = new ArrayList<>();
        many.act = (jobs, run) -> chosen.add(jobs.get(9).context().chosen("gpt"));
        app.dispatch(40, MANY.key("busy"));
        app.dispatch(10, MANY.key("other"));

        assertThat(app.drain()).hasSize(30);
        assertThat(chosen).containsExactly("east", "west", "west");
        assertThat(app.limiter().status("each", "busy").used()).isEqualTo(2);
        assertThat(app.limiter().status("west").used()).isEqualTo(2);
    }

    @Test
    void aMeteredRunIsOneCallAndOneBillAndStopsAtItsBudget() {
        byHand(with(
                BudgetsContract.METERED,
                "limits.spend.resets=0 0 0 1 1 *",
                "limits.claude.max=100",
                "handlers.many.limits=claude,spend"));
        FakeProvider claude = new FakeProvider(app, "claude");
        many.act = (jobs, run) -> claude.ask();
        List<Long> ids = app.dispatch(80, MANY.key("k"));

        assertThat(app.drain())
                .filteredOn(run -> run.outcome() == Outcome.COMPLETED)
                .hasSize(40)
                .allMatch(run -> run.costs().get("micros") == 60);

        assertThat(claude.received).hasSize(4);
        assertThat(app.limiter().status("claude").used()).isEqualTo(4);
        assertThat(app.limiter().status("spend", "k").units().get("micros").used())
                .isEqualTo(2_400);
        assertThat(usage("spend"))
                .singleElement()
                .returns(4L, KeyUsage::runs)
                .returns(2_400L, used -> used.units().get("micros"));
        assertThat(ids.subList(40, 80))
                .map(app::job)
                .allMatch(job -> job.status() == JobStatus.PENDING && job.attempts() == 0);
        Job next = ids.subList(40, 80).stream()
                .map(app::job)
                .min(Comparator.comparing(Job::runAt))
                .orElseThrow();
        assertThat(app.explain(next.id()).message()).contains("The budget 'spend'");
    }

    @Test
    void aJobThatIsFailedIsRetriedAloneAndTheOthersComplete() {
        byHand();
        many.act = (jobs, run) -> {
            jobs.get(1).fail(new IllegalStateException("no luck"));
            jobs.get(2).fail(new NonRetryableException("never"));
        };
        List<Long> ids = app.dispatch(10, MANY);
        app.drain();

        assertThat(app.count(JobStatus.COMPLETED)).isEqualTo(8);
        assertThat(app.job(ids.get(1)).error().orElseThrow()).contains("no luck");
        assertThat(app.job(ids.get(2)).status()).isEqualTo(JobStatus.FAILED);

        many.act = (jobs, run) -> {};
        app.dispatch(3, MANY);
        app.after(HOUR.multipliedBy(2));
        assertThat(app.jobs().bulkRunOf(ids.get(1))).containsExactly(ids.get(1));
        assertThat(app.job(ids.get(1)))
                .returns(JobStatus.COMPLETED, Job::status)
                .returns(2, Job::attempts);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aJobThatAlwaysThrowsFailsAlone(boolean retryable) {
        byHand("handlers.many.rate-limit.max=100", "handlers.many.rate-limit.window=30d");
        many.act = (jobs, run) -> {
            if (jobs.stream().anyMatch(job -> job.payload().equals("poison"))) {
                throw retryable ? new IllegalStateException("no luck") : new NonRetryableException("never");
            }
        };
        app.dispatch(9, MANY);
        long poison = app.dispatch(JobRequest.of("many", "poison"));

        app.drain();
        app.after(Duration.ofHours(2));
        app.after(Duration.ofHours(2));

        assertThat(many.sizes())
                .hasSize(retryable ? 12 : 11)
                .startsWith(10, retryable ? 10 : 1)
                .endsWith(1);
        assertThat(app.count(JobStatus.COMPLETED)).isEqualTo(9);
        assertThat(app.job(poison)).returns(JobStatus.FAILED, Job::status).returns(retryable ? 3 : 2, Job::attempts);
        assertThat(app.limiter().status("many").used())
                .as("failed runs are given back")
                .isEqualTo(9);
    }

    @Test
    void aBreakerCountsARunOnceAndADeferralUsesNoAttempt() {
        byHand("handlers.many.rate-limit.breaker.failures=2", "handlers.many.rate-limit.breaker.pause=1d");
        many.act = (jobs, run) -> Script.FAIL.on("", run);
        app.dispatch(10, MANY);
        app.drain();

        many.act = (jobs, run) -> {
            throw new RetryAfterException(WAIT);
        };
        long deferred = app.dispatch(10, MANY).get(9);
        assertThat(app.drain()).hasSize(10).allMatch(run -> run.outcome() == Outcome.DEFERRED);
        assertThat(app.job(deferred).attempts()).isZero();

        many.act = (jobs, run) -> {};
        assertThat(app.after(WAIT.multipliedBy(3))).hasSize(10).allMatch(run -> run.outcome() == Outcome.COMPLETED);
    }

    @Test
    void aJobThatCannotBeReadOrThatAwaitsFailsAndTheOthersComplete() {
        byHand();
        List<Long> ids = app.dispatch(10, MANY);
        app.jdbc().update("UPDATE queuety_jobs SET payload = '[' WHERE id = ?", ids.get(0));
        many.act = (jobs, run) -> {
            assertThat(run.id()).isEqualTo(ids.get(1));
            assertThatIllegalStateException()
                    .isThrownBy(() -> jobs.get(4).context().await("x", String.class, HOUR));
        };
        app.drain();

        assertThat(app.count(JobStatus.COMPLETED)).isEqualTo(8);
        assertThat(app.count(JobStatus.FAILED)).isEqualTo(2);
        assertThat(app.job(ids.get(5)).error().orElseThrow()).contains("runs jobs in bulk", "Wait in a job of its own");
    }

    @Test
    void eachJobKeepsItsOwnSteps() {
        byHand();
        AtomicInteger done = new AtomicInteger();
        many.act = (jobs, run) -> {
            for (BulkJob<String> job : jobs) {
                job.context().reportResult(job.context().step("number", Integer.class, done::incrementAndGet));
            }
            if (run.attempt() == 1) {
                Script.FAIL.on("", run);
            }
        };
        List<Long> ids = app.dispatch(10, MANY);
        app.drain();
        app.after(Duration.ofHours(2));

        assertThat(done).hasValue(10);
        assertThat(app.jobs().result(ids.get(6), Integer.class)).contains(7);
    }

    @Test
    void batchesChainsAndExpiryFollowEachJob() {
        byHand();
        JobBatchId batch = app.batches()
                .dispatch(JobBatchRequest.of(Collections.nCopies(5, MANY)).onSuccess(A));
        long expired = app.dispatch(MANY.expireAfter(Duration.ofSeconds(5)));
        long dependent = app.dispatch(B.after(app.dispatch(MANY)));
        app.tester().advance(Duration.ofSeconds(6));
        long urgent = app.dispatch(MANY.expireAfter(Duration.ofSeconds(40)));
        assertThat(app.drain()).isEmpty();

        assertThat(app.after(Duration.ofSeconds(20)))
                .extracting(LogEntry::jobId)
                .containsExactly(urgent);
        app.after(WAIT);

        assertThat(many.sizes()).containsExactly(1, 6);
        assertThat(app.job(expired).status()).isEqualTo(JobStatus.CANCELLED);
        assertThat(app.job(dependent).status()).isEqualTo(JobStatus.COMPLETED);
        assertThat(app.batch(batch).completed()).isEqualTo(5);
        assertThat(app.script().calls("a")).hasSize(1);
    }

    @Test
    void aRetryInOtherCompanyDoesNotAddToABatchAgain() {
        byHand("handlers.many.max-attempts=3");
        many.act = (jobs, run) -> {
            for (BulkJob<String> job : jobs) {
                app.batches().add(job.context().batchId().orElseThrow(), List.of(JobRequest.of("a", job.payload())));
            }
            if (many.runs.size() == 1) {
                throw new IllegalStateException("after adding");
            }
            if (many.runs.size() == 2) {
                jobs.get(1).fail(new IllegalStateException("after adding"));
            }
        };
        JobBatchId batch = app.batches()
                .dispatch(JobBatchRequest.of(List.of(JobRequest.of("many", "x"), JobRequest.of("many", "y"))));
        app.after(WAIT);
        app.batches().add(batch, List.of(JobRequest.of("many", "z")));

        app.after(HOUR.multipliedBy(2));
        app.after(HOUR.multipliedBy(4));

        assertThat(many.sizes()).containsExactly(2, 3, 1);
        assertThat(app.script().calls("a")).extracting(Script.Call::payload).containsExactlyInAnyOrder("x", "y", "z");
        assertThat(app.batch(batch).completed()).isEqualTo(6);
    }

    @Test
    void anAbortCancelsOneJobAndInterruptsTheRunOnlyWithTheLast() {
        withWorker("handlers.many.rate-limit.max=9", "handlers.many.rate-limit.window=1h");
        CountDownLatch told = new CountDownLatch(1);
        AtomicInteger started = new AtomicInteger();
        many.act = (jobs, run) -> {
            jobs.get(0).context().onAbort(told::countDown);
            (started.incrementAndGet() == 1 ? told : new CountDownLatch(1)).await();
        };
        List<Long> ids = app.dispatch(10, MANY);
        soon().untilAtomic(started, Matchers.is(1));
        assertThat(app.jobs().bulkRunOf(ids.get(3))).isEqualTo(ids);
        assertThat(app.limiter().status("many").used()).isEqualTo(1);

        client().jobs().abort(JobQuery.all().id(ids.get(0)));
        app.awaitCount(JobStatus.COMPLETED, 9);
        app.awaitStatus(ids.get(0), JobStatus.CANCELLED);

        app.dispatch(10, MANY);
        soon().untilAtomic(started, Matchers.is(2));
        app.jobs().abort(JobQuery.all().status(JobStatus.PROCESSING));
        app.awaitCount(JobStatus.CANCELLED, 11);
        assertThat(app.limiter().status("many").used()).isEqualTo(2);
    }

    @Test
    void aTimeOutFailsTheAttemptOfEachJobAndAShutdownUsesNone() {
        withWorker("handlers.many.timeout=100ms");
        many.act = (jobs, run) -> new CountDownLatch(1).await();
        long timedOut = app.dispatch(10, MANY).get(9);
        soon().untilAsserted(() -> assertThat(app.jobs().log(timedOut))
                .extracting(LogEntry::outcome)
                .containsExactly(Outcome.TIMED_OUT));
        app.close();

        withWorker();
        many.act = (jobs, run) -> new CountDownLatch(1).await();
        long handedBack = app.dispatch(10, MANY).get(9);
        soon().until(() -> many.runs.size() == 1);
        app.close();

        App client = client();
        assertThat(client.count(JobStatus.PENDING)).isEqualTo(20);
        assertThat(client.job(timedOut).attempts()).isEqualTo(1);
        assertThat(client.job(handedBack).attempts()).isZero();
        assertThat(client.jdbc().queryForList("SELECT * FROM queuety_running")).isEmpty();
    }

    @Test
    void aRunWhoseWorkerIsLostCountsOnceAndItsJobsRunAgain() {
        byHand("handlers.many.rate-limit.max=9", "handlers.many.rate-limit.window=1h");
        app.drain();
        List<Long> ids = app.dispatch(20, MANY);
        assertThat(app.claim(new Capacity(4, 4, false)).claims()).hasSize(2);
        app.jdbc().update("DELETE FROM queuety_leases");

        app.context().getBean(JobRescuer.class).runOnce();
        assertThat(app.limiter().status("many").used()).isEqualTo(2);
        assertThat(app.jobs().bulkRunOf(ids.get(0))).isEqualTo(ids.subList(0, 10));

        assertThat(app.after(Duration.ZERO)).hasSize(20).allMatch(run -> run.attempt() == 2);
        assertThat(many.sizes()).containsExactly(10, 10);
        assertThat(app.limiter().status("many").used()).isEqualTo(4);
    }

    @Test
    void aRunHasOnePlaceInAConcurrencyAndOneOfItsQueuesThreads() {
        byHand("handlers.many.concurrency=2", "queues.default.threads=3");
        app.drain();
        app.dispatch(30, MANY);

        assertThat(app.claim(new Capacity(4, 4, false)).claims()).hasSize(2);
        assertThat(app.count(JobStatus.PROCESSING)).isEqualTo(20);
        assertThat(app.context()
                        .getBean(Store.class)
                        .bulkRuns()
                        .followers(JobQuery.all().status(JobStatus.PROCESSING)))
                .isEqualTo(18);
    }

    @Test
    void uniqueAndDebouncedJobsShareARunAndOneThatIsDeletedInItLeavesTheOthers() {
        byHand();
        List<String> payloads = new ArrayList<>();
        many.act = (jobs, run) -> {
            jobs.forEach(job -> payloads.add(job.payload()));
            app.jobs().delete(JobQuery.all().tag("erased"));
        };
        Stream.of("first", "last").forEach(text -> {
            app.dispatch(JobRequest.of("many", "unique " + text).unique("u"));
            app.dispatch(JobRequest.of("many", "debounced " + text).debounce("d", Duration.ofSeconds(1), HOUR));
        });
        app.dispatch(JobRequest.of("many", "private").tag("erased"));
        app.after(WAIT);

        assertThat(many.sizes()).containsExactly(3);
        assertThat(payloads).containsExactlyInAnyOrder("unique first", "debounced last", "private");
        assertThat(app.jobs().search(JobQuery.all(), 0, 9))
                .extracting(Job::status)
                .containsExactly(JobStatus.COMPLETED, JobStatus.COMPLETED);
        assertThat(app.dump()).doesNotContain("private");
    }

    private void byHand(String... properties) {
        withWorker(with(properties, "worker.enabled=false"));
    }

    private void withWorker(String... properties) {
        app = start(Many.class, properties);
        many = app.context().getBean(Many.class);
    }

    private Duration waited(long id) {
        return Duration.between(
                app.job(id).createdAt(), app.jobs().log(id).get(0).startedAt());
    }

    private long tokens(String limit) {
        return app.limiter().status(limit).units().get("tokens").used();
    }

    private List<KeyUsage> usage(String limit) {
        return app.limiter()
                .usage(limit, Instant.now().minus(HOUR), Instant.now().plus(Duration.ofDays(1)), 0, 10);
    }
}
