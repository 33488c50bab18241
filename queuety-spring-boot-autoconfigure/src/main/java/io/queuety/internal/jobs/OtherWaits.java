package io.queuety.internal.jobs;

import io.queuety.Explanation;
import io.queuety.Explanation.Reason;
import io.queuety.Job;
import io.queuety.JobQuery;
import io.queuety.JobStatus;
import io.queuety.internal.bulk.BulkLanes;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.JobTable;
import io.queuety.internal.store.KeyLines;
import io.queuety.internal.store.Leases;
import io.queuety.internal.store.Store;
import io.queuety.internal.usage.ClusterView;
import io.queuety.internal.usage.LimitInspector;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;

/** Explains what holds a job besides its limits: its key's turn, a bulk run that is not full and its queue's threads. Its expiry may end the wait. */
final class OtherWaits {

    private final Store store;
    private final LimitInspector inspector;
    private final BulkLanes bulkLanes;

    OtherWaits(Store store, LimitInspector inspector, BulkLanes bulkLanes) {
        this.store = store;
        this.inspector = inspector;
        this.bulkLanes = bulkLanes;
    }

    /** Takes what its limits say of a pending job, and returns that with the rest. */
    Explanation add(Explanation said, Job job, JobTable.Needs needs, ClusterView view) {
        Explanation whole = said;
        if (view.limits().ordered(job.handler())
                && said.reason() != Reason.NO_WORKER
                && said.reason() != Reason.UNDEFINED_LIMIT) {
            whole = inKeyOrder(whole, job, needs.demand().key(job.handler()), view.now());
        }
        if (whole.reason() == Reason.READY) {
            whole = inBulk(whole, needs, view);
        }
        if (whole.reason() == Reason.READY) {
            whole = underQueuesCap(whole, job, view);
        }
        long deadline = needs.expiry().deadline(view.limits().expireAfter(job.handler()));
        if (deadline == Micros.NEVER || needs.blocked()) {
            return whole;
        }
        return deadline <= view.now() ? expired(Micros.instant(deadline)) : expiring(whole, Micros.instant(deadline));
    }

    private Explanation inKeyOrder(Explanation said, Job job, String key, long now) {
        KeyLines.First first =
                store.keyLines().firsts(job.handler(), List.of(key)).get(key);
        if (first == null || (!first.running() && first.job().id() >= job.id())) {
            return said;
        }
        Instant due = Micros.instant(Math.max(now, first.job().runAt()));
        Duration putOff = Duration.between(Micros.instant(now), due);
        String sentence = "It waits for its key's turn: the job " + first.job().id()
                + (first.running()
                        ? " is running."
                        : putOff.isZero() ? " comes first." : " comes first, and is not due yet.");
        // The estimate has taken the key's jobs in the order of their due times.
        Optional<Instant> estimate =
                said.estimatedStart().map(start -> job.runAt().isAfter(due) ? start : start.plus(putOff));
        boolean heldLonger = said.reason() != Reason.READY
                && said.earliestStart().map(due::isBefore).orElse(true);
        return heldLonger
                ? with(said, said.reason(), sentence, estimate)
                : new Explanation(
                        Reason.ORDERED,
                        sentence + (estimate.isPresent() ? "" : " Its start cannot be estimated."),
                        Optional.of(job.handler()),
                        job.key(),
                        Optional.of(due),
                        Math.max(first.running() ? 0 : 1, said.jobsAhead()),
                        estimate);
    }

    private Explanation inBulk(Explanation said, JobTable.Needs needs, ClusterView view) {
        return view.lane(needs.lane())
                .flatMap(head -> bulkLanes.gathersUntil(
                        store, view.limits(), head, needs.demand().keys().text(), view.now()))
                .map(Micros::instant)
                .map(until -> new Explanation(
                        Reason.GATHERING,
                        "It waits for more jobs to share its run, until " + until.truncatedTo(ChronoUnit.SECONDS)
                                + " at the latest.",
                        Optional.empty(),
                        Optional.empty(),
                        said.earliestStart(),
                        said.jobsAhead(),
                        said.estimatedStart().map(start -> start.isAfter(until) ? start : until)))
                .orElse(said);
    }

    private Explanation underQueuesCap(Explanation said, Job job, ClusterView view) {
        List<Leases.Holder> serving = inspector.liveWorkers(view).stream()
                .map(Leases.Held::holder)
                .filter(worker -> worker.serves(job.handler(), job.queue()))
                .toList();
        int threads = serving.stream()
                .mapToInt(worker -> worker.threadsOf(job.queue()))
                .sum();
        boolean full = serving.stream().anyMatch(worker -> worker.queueThreads().containsKey(job.queue()))
                && runsIn(job.queue()) >= threads;
        return full
                ? with(
                        said,
                        Reason.QUEUE_FULL,
                        "Its queue '" + job.queue() + "' is using all the threads that its workers allow it (" + threads
                                + ").",
                        said.estimatedStart())
                : said;
    }

    /** The jobs of a bulk run have one thread. */
    private long runsIn(String queue) {

        JobQuery running = JobQuery.all().queue(queue).status(JobStatus.PROCESSING);
        return store.jobs().count(running) - store.bulkRuns().followers(running);
    }

    private static Explanation expired(Instant deadline) {
        return Explainer.timeless(
                Reason.EXPIRED,
                "It expired at " + deadline.truncatedTo(ChronoUnit.SECONDS)
                        + ", so it will not start. A worker will cancel it.",
                0);
    }

    /** Jobs ahead of it may expire too, so a late estimate says nothing. */
    private static Explanation expiring(Explanation said, Instant deadline) {
        return said.estimatedStart().filter(deadline::isAfter).isPresent()
                ? said
                : with(
                        said,
                        said.reason(),
                        "It expires at " + deadline.truncatedTo(ChronoUnit.SECONDS) + ", perhaps before it can start.",
                        Optional.empty());
    }

    private static Explanation with(Explanation said, Reason reason, String sentence, Optional<Instant> estimate) {
        return new Explanation(
                reason,
                said.message() + " " + sentence,
                said.limit(),
                said.key(),
                said.earliestStart(),
                said.jobsAhead(),
                estimate);
    }
}
