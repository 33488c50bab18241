package io.queuety.upgrade;

import static io.queuety.upgrade.Filler.request;
import static io.queuety.upgrade.UpgradeHandlers.MAX_CALLS;
import static io.queuety.upgrade.UpgradeHandlers.THREADS;
import static io.queuety.upgrade.UpgradeHandlers.WINDOW;
import static java.util.Objects.requireNonNull;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.queuety.Job;
import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobRequest.Uniqueness;
import io.queuety.JobStatus;
import io.queuety.Priority;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyTemplate;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import io.queuety.support.LeanApplication;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.Spans;
import io.queuety.support.TestDatabase;
import io.queuety.support.WorkerJvm;
import io.queuety.upgrade.UpgradeHandlers.Order;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.condition.EnabledIfSystemProperty;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.jdbc.core.JdbcTemplate;

/**
 * A rolling upgrade from the baseline's real jar to the current code, which runs in this JVM, and a step back. It is
 * no part of the test suite, since it needs that jar: {@code scripts/check-upgrade} runs it.
 */
class UpgradeCheck {

    private static final long CURRENT = ProcessHandle.current().pid();
    private static final Duration PATIENCE = Duration.ofMinutes(1);

    private final Journal journal = Journal.create();

    private QueuetyTemplate queuety;
    private QueuetyJobRepository jobs;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void theCurrentCodeTakesOverFromARunningBaseline(TestDatabase server) throws IOException {
        // One more thread for the job that runs throughout the migration.
        try (ScratchDatabase database = server.create();
                WorkerJvm baseline = startBaseline(database, THREADS + 1);
                ConfigurableApplicationContext current = LeanApplication.start(
                        UpgradeHandlers.class,
                        database.url(),
                        journal.property(),
                        "queuety.worker.threads=" + THREADS)) {
            queuety = current.getBean(QueuetyTemplate.class);
            jobs = current.getBean(QueuetyJobRepository.class);

            assertBothMakeCalls(baseline);
            assertBothSeeTheSame(baseline);
            assertUniqueIdsStillHold();
            assertTheRunningJobEndsIn(baseline);
            baseline.stop();
            assertTheCurrentCodeRunsWhatWasLeft();

            try (WorkerJvm restarted = startBaseline(database, THREADS)) {
                assertBothSeeTheSame(restarted);
                List<Long> held = dispatchHeldByWhatIsNew();
                assertBothMakeCalls(restarted);
                assertThat(held).allSatisfy(id -> assertThat(jobs.log(id)).isEmpty());
                assertEveryCallRanOnceWithinTheLimit();
            }
        }
    }

    /** It takes minutes, so only {@code scripts/check-upgrade --large} asks for it. */
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    @EnabledIfSystemProperty(named = "upgrade.jobs", matches = "\\d+")
    void aLargeDatabaseMigratesUnderARunningBaseline(TestDatabase server) throws IOException {
        try (ScratchDatabase database = server.create();
                WorkerJvm baseline = startBaseline(database, THREADS + 1)) {
            long jobs = addJobs(database.jdbc(), Long.getLong("upgrade.jobs"));
            long began = System.nanoTime();
            try (ConfigurableApplicationContext current = LeanApplication.start(
                    UpgradeHandlers.class, database.url(), journal.property(), "queuety.worker.threads=" + THREADS)) {
                double startUp = (System.nanoTime() - began) / 1e9;
                assertBothMakeCalls(baseline);

                List<Fact> calls = journal.facts("call");
                long longestGap = IntStream.range(1, calls.size())
                        .filter(i -> calls.get(i).nanos() > began)
                        .mapToLong(i -> calls.get(i).since(calls.get(i - 1)).toMillis())
                        .max()
                        .orElseThrow();
                System.out.printf(
                        "%s: %,d jobs, start-up with the migration %.1f s, longest gap between calls %,d ms%n",
                        server, jobs, startUp, longestGap);
                Spans.assertWithinLimit(calls, MAX_CALLS, WINDOW);
                assertThat(calls).extracting(Fact::job).doesNotHaveDuplicates();
                assertThat(current.getBean(QueuetyJobRepository.class).count(JobQuery.all()))
                        .isEqualTo(jobs);
            }
        }
    }

    /** Copies a waiting call and a completed job, one to nine, and returns how many jobs there then are. */
    private static long addJobs(JdbcTemplate jdbc, long count) {
        String columns =
                "lane, run_at, created_at, cost, finished_at, claims, attempts, priority, status, handler, queue, payload";
        jdbc.execute("CREATE TABLE copies AS SELECT " + columns
                + " FROM queuety_jobs WHERE handler = 'call' AND status = 'PENDING' LIMIT 1");
        for (int i = 0; i < 9; i++) {
            jdbc.update("INSERT INTO copies SELECT " + columns + " FROM queuety_jobs WHERE tag = 'completed'");
        }
        jdbc.update("INSERT INTO copies SELECT a.* FROM copies a, copies b, copies c, copies d, copies e");
        for (long added = 0; added < count; ) {
            added += jdbc.update("INSERT INTO queuety_jobs (" + columns + ") SELECT * FROM copies");
        }
        return jdbc.queryForObject("SELECT COUNT(*) FROM queuety_jobs WHERE NOT permit", Long.class);
    }

    private WorkerJvm startBaseline(ScratchDatabase database, int threads) throws IOException {
        Path jar = Path.of(requireNonNull(System.getProperty("baseline.jar"), "Run scripts/check-upgrade."))
                .toRealPath();
        WorkerJvm worker = WorkerJvm.of(BaselineApplication.class, database.url())
                .environment("CLASSPATH", ClassPaths.withQueuety(jar))
                .properties("queuety.worker.threads=" + threads)
                .journal(journal)
                .start();
        assertThat(recorded("jar", worker.pid())).containsExactly(jar.toString());
        return worker;
    }

    /** Waits for more calls than two windows hold, of which each worker has made some. */
    private void assertBothMakeCalls(WorkerJvm baseline) {
        long pid = baseline.pid();
        int before = journal.facts("call").size();
        await().atMost(PATIENCE).untilAsserted(() -> {
            List<Long> callers =
                    journal.facts("call").stream().skip(before).map(Fact::pid).toList();
            assertThat(callers).hasSizeGreaterThan(2 * MAX_CALLS).contains(pid, CURRENT);
        });
    }

    /** The baseline has their handler, and would start them first if it saw them. */
    private List<Long> dispatchHeldByWhatIsNew() {
        queuety.rateLimiter().register("model", 1, Duration.ofHours(1));
        queuety.rateLimiter().tryAcquire("model").close();
        return queuety.dispatchAll(List.of(JobRequest.of("export", Order.named("held"))
                .priority(Priority.URGENT)
                .limits("model")));
    }

    private void assertBothSeeTheSame(WorkerJvm baseline) {
        assertThat(new Inventory(jobs, queuety.rateLimiter()).lines())
                .as("the stored jobs and limits, beside what the baseline saw when it started")
                .containsExactlyElementsOf(recorded("inventory", baseline.pid()));
    }

    private void assertUniqueIdsStillHold() {
        assertThat(queuety.dispatch(request("ship", "again").unique("invoice-1", Uniqueness.WHILE_RETAINED)))
                .isEqualTo(job("completed").id());
        assertThat(queuety.dispatch(request("ship", "again").unique("reminder-1")))
                .isEqualTo(job("delayed").id());
    }

    private void assertTheRunningJobEndsIn(WorkerJvm baseline) {
        assertThat(job("running").status()).isEqualTo(JobStatus.PROCESSING);
        journal.record("mended", "");
        awaitCompleted(List.of("running"));
        assertThat(recorded("delivered", baseline.pid()))
                .containsOnlyOnce(Order.named("running").toString());
    }

    private void assertTheCurrentCodeRunsWhatWasLeft() {
        // The calls would keep every thread from the jobs that come after them in order.
        queuety.rateLimiter().pause("call");
        Filler.removeHolds(queuety.rateLimiter(), jobs);
        awaitCompleted(Filler.LEFT_TO_RUN);
        queuety.rateLimiter().resume("call");
        assertThat(recorded("delivered", CURRENT))
                .containsExactlyInAnyOrderElementsOf(Filler.LEFT_TO_RUN.stream()
                        .map(name -> Order.named(name).toString())
                        .toList());
    }

    private void assertEveryCallRanOnceWithinTheLimit() {
        JobQuery calls = JobQuery.all().handler("call");
        queuety.rateLimiter().pause("call");
        await().atMost(PATIENCE).until(() -> jobs.count(calls.status(JobStatus.PROCESSING)) == 0);

        List<Fact> made = journal.facts("call");
        Spans.assertWithinLimit(made, MAX_CALLS, WINDOW);
        assertThat(made).extracting(Fact::job).doesNotHaveDuplicates();
        assertThat(jobs.count(calls.status(JobStatus.COMPLETED))).isEqualTo(made.size());
        assertThat(jobs.count(calls.status(JobStatus.PENDING))).isEqualTo(Filler.CALLS - made.size());
    }

    private void awaitCompleted(List<String> names) {
        await().atMost(PATIENCE)
                .untilAsserted(() ->
                        assertThat(names.stream().map(this::job)).allMatch(job -> job.status() == JobStatus.COMPLETED));
    }

    private Job job(String name) {
        List<Job> found = jobs.search(JobQuery.all().tag(name), 0, 2);
        assertThat(found).as(name).hasSize(1);
        return found.get(0);
    }

    private List<String> recorded(String kind, long pid) {
        return journal.facts(kind).stream()
                .filter(fact -> fact.pid() == pid)
                .map(Fact::key)
                .toList();
    }
}
