package io.queuety.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Job;
import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.Priority;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyRateLimiter;
import io.queuety.QueuetyTemplate;
import io.queuety.support.Journal;
import io.queuety.support.LeanApplication;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.WorkerCommand;
import io.queuety.support.WorkerJvm;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.awaitility.core.ConditionFactory;
import org.springframework.context.ConfigurableApplicationContext;

/** Three worker JVMs on one database, and in this JVM an application without handlers or a worker. */
final class Cluster implements AutoCloseable {

    static final List<String> NAMES = List.of("a", "b", "c");

    private final Journal journal = Journal.create();
    private final Map<String, WorkerJvm> workers = new TreeMap<>();
    private final ScratchDatabase database;
    private final ConfigurableApplicationContext client;

    Cluster(ScratchDatabase database) {
        this.database = database;
        this.client = LeanApplication.client(database.url());
    }

    /** Waits long enough for a loaded machine: no test here is about speed. */
    static ConditionFactory await(String what) {
        return Awaitility.await(what).pollInterval(Duration.ofMillis(50)).atMost(Duration.ofMinutes(1));
    }

    /** Returns the command for a worker, which is the only one to have the handlers that end in its name. */
    WorkerCommand command(String name) {
        return WorkerJvm.of(ClusterApplication.class, database.url())
                .journal(journal)
                .properties("worker=" + name, "queuety.worker.sleep=250ms");
    }

    /** Starts those of the three workers that are not running. */
    void startWorkers() {
        NAMES.forEach(name -> workers.computeIfAbsent(name, any -> command(name).launch()));
        workers.values().forEach(WorkerJvm::awaitReady);
    }

    /** Takes a worker out of the cluster, for the caller to end. */
    WorkerJvm remove(String name) {
        return workers.remove(name);
    }

    Collection<WorkerJvm> workers() {
        return workers.values();
    }

    ScratchDatabase database() {
        return database;
    }

    Journal journal() {
        return journal;
    }

    <T> T bean(Class<T> type) {
        return client.getBean(type);
    }

    QueuetyTemplate queuety() {
        return bean(QueuetyTemplate.class);
    }

    QueuetyRateLimiter limiter() {
        return bean(QueuetyRateLimiter.class);
    }

    QueuetyJobRepository jobs() {
        return bean(QueuetyJobRepository.class);
    }

    /** Dispatches jobs whose calls take no time. */
    List<Long> dispatch(int count, String handler) {
        return dispatch(count, any -> JobRequest.of(handler, Call.QUICK));
    }

    List<Long> dispatch(int count, IntFunction<JobRequest> request) {
        return queuety().dispatchAll(IntStream.range(0, count).mapToObj(request).toList());
    }

    Job job(long id) {
        return jobs().find(id).orElseThrow();
    }

    List<Job> jobsOf(String handler) {
        List<Job> all = new ArrayList<>();
        for (int page = 0; all.size() == page * 1000; page++) {
            all.addAll(jobs().search(JobQuery.all().handler(handler), page, 1000));
        }
        return all;
    }

    long count(String handler, JobStatus status) {
        return jobs().count(JobQuery.all().handler(handler).status(status));
    }

    /** Returns what the journal holds of these jobs. */
    Runs runs(Collection<Long> ids) {
        return Runs.in(journal).ofJobs(ids);
    }

    void awaitCompleted(List<Long> ids) {
        for (long id : ids) {
            if (job(id).status() != JobStatus.COMPLETED) {
                await("job " + id)
                        .untilAsserted(() -> assertThat(job(id).status())
                                .as("%s", jobs().explain(id))
                                .isEqualTo(JobStatus.COMPLETED));
            }
        }
    }

    /** Asserts that this many of the jobs run, and that no worker starts another when it has the chance. */
    void assertOnlyRun(int count, List<Long> ids) {
        await(count + " runs").until(() -> runs(ids).all().size(), size -> size >= count);
        settle();
        assertThat(runs(ids).all()).hasSize(count);
    }

    /**
     * Returns once each worker has twice gone past all other jobs to one of the lowest priority, so that a test of what
     * must not start needs no fixed wait.
     */
    void settle() {
        for (int round = 0; round < 2; round++) {
            awaitCompleted(queuety()
                    .dispatchAll(workers.keySet().stream()
                            .map(name -> JobRequest.of("probe-" + name, null).priority(Priority.LOW))
                            .toList()));
        }
    }

    /** Cancels the backlog of these handlers, and waits for their running jobs. */
    void cancel(String... handlers) {
        for (String handler : handlers) {
            await("the end of " + handler).until(() -> {
                jobs().cancel(JobQuery.all().handler(handler).status(JobStatus.PENDING));
                return count(handler, JobStatus.PROCESSING) + count(handler, JobStatus.PENDING) == 0;
            });
        }
    }

    @Override
    public void close() {
        workers.values().forEach(WorkerJvm::close);
        client.close();
        database.close();
    }
}
