package io.queuety.internal.jobs;

import io.queuety.Explanation;
import io.queuety.Explanation.Reason;
import io.queuety.Job;
import io.queuety.JobStatus;
import io.queuety.JobWait;
import io.queuety.internal.bulk.BulkLanes;
import io.queuety.internal.encryption.MissingKeyException;
import io.queuety.internal.forecast.Estimate;
import io.queuety.internal.forecast.Forecaster;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.Cost;
import io.queuety.internal.limit.Demand;
import io.queuety.internal.limit.Expiry;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Obstacle;
import io.queuety.internal.limit.Prices;
import io.queuety.internal.limit.Quota;
import io.queuety.internal.store.JobTable;
import io.queuety.internal.store.Leases;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.store.PendingJobs.Part;
import io.queuety.internal.store.Store;
import io.queuety.internal.usage.ClusterView;
import io.queuety.internal.usage.LimitInspector;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Optional;

/** Says why a job is not running. */
public final class Explainer {

    private final Store store;
    private final LimitInspector inspector;
    private final Forecaster forecaster;
    private final BulkLanes bulkLanes;

    public Explainer(Store store, LimitInspector inspector, Forecaster forecaster, BulkLanes bulkLanes) {
        this.store = store;
        this.inspector = inspector;
        this.forecaster = forecaster;
        this.bulkLanes = bulkLanes;
    }

    Explanation explain(Job job) {
        return switch (job.status()) {
            case PENDING -> pending(job);
            case PROCESSING -> timeless(Reason.RUNNING, "It is running, in attempt " + job.attempts() + ".", 0);
            case COMPLETED -> timeless(Reason.FINISHED, "It has completed.", 0);
            case FAILED -> timeless(Reason.FINISHED, "It has failed, and runs again only if it is retried.", 0);
            case CANCELLED -> timeless(Reason.FINISHED, "It was cancelled.", 0);
        };
    }

    private Explanation pending(Job job) {
        ClusterView view = inspector.view();
        JobTable.Needs needs = store.jobs()
                .needs(job.id())
                .orElseGet(() -> new JobTable.Needs(
                        Demand.of(job.handler(), ""),
                        Cost.of(job.cost()),
                        0,
                        false,
                        new Expiry(Micros.of(job.runAt()), 0),
                        1));
        return new OtherWaits(store, inspector, bulkLanes).add(underLimits(job, needs, view), job, needs, view);
    }

    private Explanation underLimits(Job job, JobTable.Needs needs, ClusterView view) {
        long now = view.now();
        boolean privileged = Lane.privileged(job.priority());
        if (needs.blocked()) {
            return timeless(Reason.PREREQUISITES, waitsFor(job), 0);
        }
        Optional<JobWait> wait = Micros.of(job.runAt()) > now ? store.waits().current(job.id()) : Optional.empty();
        if (wait.isPresent() && wait.get().kind() == JobWait.Kind.SIGNAL) {
            return timeless(
                    Reason.SIGNAL,
                    "It awaits the signal " + Bounds.quote(wait.get().name()) + ", until "
                            + wait.get().until().truncatedTo(ChronoUnit.SECONDS) + " at the latest.",
                    0);
        }
        Optional<String> undefined = view.limits().undefined(needs.demand().limits());
        if (undefined.isPresent()) {
            return new Explanation(
                    Reason.UNDEFINED_LIMIT,
                    "It names the limit '" + undefined.get()
                            + "', which is not defined. It waits until a process declares or registers it.",
                    undefined,
                    Optional.empty(),
                    Optional.empty(),
                    0,
                    Optional.empty());
        }
        LimitInspector.Prospect prospect =
                inspector.prospect(view, needs.demand(), needs.cost(), privileged, Micros.of(job.runAt()));
        long ahead = ahead(
                job,
                needs.demand(),
                view,
                prospect.room().quotas().stream()
                        .anyMatch(usage -> usage.quota().key() != null));
        Obstacle obstacle = prospect.obstacle().orElse(null);
        long due = Micros.of(job.runAt());
        boolean waitsForTime =
                due > now && (obstacle == null || obstacle.reason() == Reason.CONCURRENCY || obstacle.until() <= due);
        if (!waitsForTime
                && inspector.liveWorkers(view).stream()
                        .noneMatch(worker -> worker.holder().serves(job.handler(), job.queue()))
                && (obstacle == null || obstacle.reason() != Reason.PAUSED)) {
            return timeless(
                    Reason.NO_WORKER,
                    "No live worker has the handler '" + job.handler() + "' and serves the queue '" + job.queue()
                            + "'.",
                    ahead);
        }
        Optional<String> lacking = waitsForTime ? Optional.empty() : lackingKey(job, needs, view);
        if (lacking.isPresent()) {
            return timeless(
                    Reason.ENCRYPTION_KEY,
                    "It is encrypted with the key '" + lacking.get()
                            + "', which no live worker for it has. Add that key under queuety.encryption.keys.",
                    ahead);
        }
        boolean weighted =
                prospect.room().quotas().stream().anyMatch(used -> used.quota().weighted());
        Optional<Candidate> first =
                weighted && obstacle == null && !waitsForTime ? firstInLine(job, needs, view) : Optional.empty();
        if (first.isPresent()) {
            prospect = inspector.prospect(
                    view,
                    needs.demand(),
                    first.get().cost(),
                    privileged,
                    first.get().runAt());
            // One that is too large for its limit is passed.
            obstacle = prospect.obstacle()
                    .filter(held -> held.until() != Micros.NEVER)
                    .orElse(null);
        }
        Estimate start = forecaster.start(view, job, needs);
        // Keys take turns, so not every job that was due first starts first.
        long before = start.known() ? Math.min(ahead, start.ahead()) : ahead;
        if (waitsForTime || obstacle == null) {
            long earliest = Math.max(now, due);
            Reason reason = waitsForTime ? whyNotDue(job, wait.isPresent()) : Reason.READY;
            return new Explanation(
                    reason,
                    sentence(reason) + remarks(start),
                    Optional.empty(),
                    Optional.empty(),
                    Micros.known(earliest),
                    before,
                    Micros.known(Math.max(earliest, start.at())));
        }
        Optional<String> key = Optional.of(obstacle.keyed() ? prospect.demand().key(obstacle.name()) : "")
                .filter(own -> !own.isEmpty());
        // A concurrency's end is not known, but can be estimated.
        long notBefore = obstacle.reason() == Reason.CONCURRENCY ? now : obstacle.until();
        return new Explanation(
                isBreaker(obstacle) ? Reason.BREAKER : obstacle.reason(),
                first.map(other -> "It waits behind the job " + other.id() + ", which costs more. ")
                                .orElse("")
                        + inPool(prospect.demand(), obstacle)
                        + sentence(obstacle, "'" + obstacle.name() + "'" + (key.isPresent() ? " for its key" : ""))
                        + remarks(start),
                Optional.of(obstacle.name()),
                key,
                Micros.known(obstacle.until()),
                before,
                Micros.known(Math.max(notBefore, start.at())));
    }

    /** The jobs of one lane and key start in order, so what holds the first holds those that would fit. */
    private Optional<Candidate> firstInLine(Job job, JobTable.Needs needs, ClusterView view) {
        return view.lane(needs.lane())
                .map(LaneHead::lane)
                .map(lane -> new Part(
                        lane.id(),
                        needs.demand().keys().text(),
                        Candidate.before(view.limits().expiredBefore(lane, view.now()))))
                .flatMap(line -> store.pending().peek(List.of(line), view.now(), 1).get(0).stream()
                        .findFirst())
                .filter(first -> first.id() != job.id());
    }

    private static Reason whyNotDue(Job job, boolean sleeps) {
        if (job.error().filter(MissingKeyException::isMessage).isPresent()) {
            return Reason.ENCRYPTION_KEY;
        }
        return sleeps ? Reason.SLEEPING : job.error().isPresent() ? Reason.BACKING_OFF : Reason.NOT_DUE;
    }

    private Optional<String> lackingKey(Job job, JobTable.Needs needs, ClusterView view) {
        return view.lane(needs.lane())
                .map(head -> head.lane().encryptedBy())
                .filter(key -> !key.isEmpty())
                .filter(key -> {
                    List<Leases.Holder> serving = inspector.liveWorkers(view).stream()
                            .map(Leases.Held::holder)
                            .filter(worker -> worker.serves(job.handler(), job.queue()))
                            .toList();
                    return !serving.isEmpty() && serving.stream().noneMatch(worker -> worker.decrypts(key));
                });
    }

    private static String inPool(Demand chosen, Obstacle obstacle) {
        return chosen.chosen().entrySet().stream()
                .filter(pool -> pool.getValue().equals(obstacle.name()))
                .map(pool -> "No member of the pool '" + pool.getKey() + "' has room. ")
                .findFirst()
                .orElse("");
    }

    private String waitsFor(Job job) {
        List<String> ids = store.chains().links(List.of(job.id())).stream()
                .filter(link -> link.status() != JobStatus.COMPLETED)
                .map(link -> Long.toString(link.before()))
                .toList();
        if (ids.isEmpty()) {
            return "The jobs that it waited for have just completed.";
        }
        int named = Math.min(ids.size(), 10);
        return "It waits for the job" + (ids.size() > 1 ? "s " : " ") + String.join(", ", ids.subList(0, named))
                + (ids.size() > named ? " and " + (ids.size() - named) + " more" : "") + " to complete.";
    }

    private long ahead(Job job, Demand demand, ClusterView view, boolean perKey) {
        List<String> named = demand.limits();
        List<Lane> lanes = view.lanes().stream()
                .map(LaneHead::lane)
                .filter(lane ->
                        lane.handler().equals(job.handler()) && lane.priority().compareTo(job.priority()) >= 0)
                // Jobs that name other limits wait for those.
                .filter(lane -> lane.limits().equals(named) || !Collections.disjoint(lane.limits(), named))
                .toList();
        return store.pending().ahead(job, lanes, perKey ? demand.keys().text() : null, view.now());
    }

    private static String remarks(Estimate start) {
        return (start.waitsForThread() ? " Most of its wait is for a thread, since other jobs keep them all busy." : "")
                + (start.known() ? "" : " Its start cannot be estimated. " + start.unknown());
    }

    private static String sentence(Reason reason) {
        return switch (reason) {
            case NOT_DUE -> "It is not due yet.";
            case ENCRYPTION_KEY -> "The last worker to try it lacked an encryption key, which its error names.";
            case SLEEPING -> "Its handler has put it to sleep.";
            case BACKING_OFF -> "It is backing off after its last run.";
            default -> "It waits only for the jobs ahead of it and a free thread.";
        };
    }

    /** A breaker's pause has an end. One without is somebody's own, and outlasts the breaker. */
    private static boolean isBreaker(Obstacle obstacle) {
        return obstacle.source() == Quota.Source.BREAKER
                && (obstacle.reason() != Reason.PAUSED || obstacle.until() != Micros.NEVER);
    }

    private static String sentence(Obstacle obstacle, String name) {
        if (isBreaker(obstacle)) {
            return "The breaker of " + name + " has tripped, since too many runs in a row have failed. "
                    + (obstacle.reason() == Reason.PAUSED
                            ? "One job tries after the pause."
                            : "Another job is trying.");
        }
        return switch (obstacle.source()) {
            case REPORT ->
                "The provider has said that too little of its quota remains under " + name + ", until it resets.";
            case FIRST_AFTER_RESET ->
                "The provider's quota under " + name + " has just reset, and one job finds out how much there is.";
            case PROVIDER, BURST ->
                "The provider's quota of " + obstacle.unit() + " under " + name
                        + " has too little left, until it refills.";
            case FIRST_ANSWER, UNCALLED ->
                "Other jobs are about to call the provider of " + name + ", which takes only so many calls at once.";
            case UNESTIMATED ->
                "No run of " + name + " has reported its cost in " + obstacle.unit()
                        + " yet, so its jobs start one at a time.";
            case BILLING ->
                "The provider of " + name
                        + " says that the account has no credit left, or is over its billing limit. One job tries again after the pause.";
            case API_KEY ->
                "The provider of " + name + " has refused the API key. One job tries again after the pause.";
            case FALLBACK ->
                "No member of the pool " + name + " has room, and its fallback is not open to this job yet.";
            case SETTINGS, BREAKER ->
                switch (obstacle.reason()) {
                    case PACED -> "The limit " + name + " is paced, and its next start has not come.";
                    case CONCURRENCY -> "As many jobs are running as the concurrency of " + name + " allows.";
                    case PAUSED -> "The pause of " + name + " holds it.";
                    default ->
                        obstacle.unit().equals(Prices.MICROS)
                                ? "The budget " + name + " has too little left for it."
                                : "The limit " + name + " is full"
                                        + (obstacle.unit().isEmpty() ? "." : " in its unit " + obstacle.unit() + ".");
                };
        };
    }

    static Explanation timeless(Reason reason, String message, long ahead) {
        return new Explanation(
                reason, message, Optional.empty(), Optional.empty(), Optional.empty(), ahead, Optional.empty());
    }
}
