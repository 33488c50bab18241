package io.queuety.internal.limit;

import io.queuety.Priority;
import io.queuety.internal.limit.CandidateQueue.Use;
import io.queuety.internal.limit.QueueResult.Refusal;
import io.queuety.internal.limit.RoomLedger.Account;
import io.queuety.internal.limit.Selection.Pick;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Chooses the jobs to claim. Priority comes first. Among handlers that share a limit, handlers and then keys take
 * turns; otherwise the job that was due first goes first. A job takes from all of its quotas or from none,
 * in the first of its ways that has room.
 */
public final class JobSelector {

    private final Capacity capacity;
    private final RoomLedger ledger;
    private final List<Pick> picks = new ArrayList<>();
    private final List<Pick> oversized = new ArrayList<>();
    private final Map<String, Integer> picksOfQueue = new HashMap<>();
    private final Set<Account> takenFrom = new LinkedHashSet<>();
    private boolean outOfThreads;

    private JobSelector(Capacity capacity, RoomLedger ledger) {
        this.capacity = capacity;
        this.ledger = ledger;
    }

    /** Selects as if no job had been passed before. It changes none of its arguments, and gives the same answer for the same ones. */
    public static Selection select(List<CandidateQueue> candidates, Usage usage, Capacity capacity) {
        return select(candidates, usage, capacity, new Overtaking());
    }

    public static Selection select(
            List<CandidateQueue> candidates, Usage usage, Capacity capacity, Overtaking overtaking) {
        return new JobSelector(capacity, new RoomLedger(usage, overtaking)).select(candidates);
    }

    private Selection select(List<CandidateQueue> candidates) {
        List<QueueCursor> queues = candidates.stream()
                .map(queue -> new QueueCursor(
                        queue,
                        queue.ways().stream()
                                .map(way -> ledger.accountOf(way.demand(), queue.key()))
                                .toList()))
                .toList();
        Map<Priority, List<QueueCursor>> byPriority = new TreeMap<>(Comparator.reverseOrder());
        queues.forEach(queue -> byPriority
                .computeIfAbsent(priority(queue), level -> new ArrayList<>())
                .add(queue));

        TurnOrder order = TurnOrder.after(candidates);
        for (List<QueueCursor> level : byPriority.values()) {
            level.forEach(order::add);
            serve(order);
            ledger.endPriority();
            // Jobs of this priority that were not read must not lose their room to a lower one.
            if (outOfThreads || level.stream().anyMatch(QueueCursor::hasUnreadJobs)) {
                break;
            }
        }
        return new Selection(
                picks,
                oversized,
                queues.stream()
                        .sorted(QueueCursor.SERVED_FIRST)
                        .map(QueueCursor::result)
                        .toList(),
                ledger.pacesOf(takenFrom.stream()),
                outOfThreads);
    }

    /** A job that has tried and failed is due last. By priority, it would be the one to try again and again. */
    private static Priority priority(QueueCursor queue) {
        return queue.accounts().stream().allMatch(Account::onTrial)
                ? Priority.NORMAL
                : queue.lane().priority();
    }

    private void serve(TurnOrder order) {
        for (QueueCursor queue = order.next(); queue != null && !outOfThreads; queue = order.next()) {
            if (queue.queue().behind().isPresent()) {
                queue.refuse(List.of(new Refusal(
                        new Room(List.of(), queue.queue().behind()),
                        queue.first().cost())));
            } else if (atItsCap(queue)) {
                queue.refuse(List.of());
            } else {
                tryEachWay(queue, order);
            }
            order.putBack(queue);
        }
    }

    private void tryEachWay(QueueCursor queue, TurnOrder order) {
        Candidate job = queue.first();
        boolean privileged = queue.lane().privileged();
        List<Way> ways = queue.queue().ways();
        List<Refusal> refusals = new ArrayList<>(0);
        for (int i = 0; i < ways.size(); i++) {
            Account account = queue.accounts().get(i);
            Cost cost = ways.get(i).costing().apply(job.cost());
            Optional<Obstacle> closed = ways.get(i).closed(job.runAt(), ledger.now());
            Room refusal = closed.isPresent() ? new Room(List.of(), closed) : account.refusal(cost, privileged);
            if (refusal == null) {
                admit(queue, ways.get(i), account, cost, order);
                return;
            }
            refusals.add(new Refusal(refusal, cost));
        }
        List<Integer> largeEnough = IntStream.range(0, ways.size())
                .filter(i ->
                        !queue.accounts().get(i).tooSmallFor(refusals.get(i).cost(), privileged))
                .boxed()
                .toList();
        if (largeEnough.isEmpty()) {
            oversized.add(queue.skip(ways.get(0)));
            return;
        }
        queue.refuse(largeEnough.stream().map(refusals::get).toList());
        largeEnough.stream()
                .filter(i -> refusals.get(i).room().pause().isEmpty())
                .findFirst()
                .ifPresent(i ->
                        queue.accounts().get(i).keepRoom(job, refusals.get(i).cost(), privileged));
    }

    /** Such a job only lacks a thread, and jobs of other queues pass it. */
    private boolean atItsCap(QueueCursor queue) {
        String name = queue.queue().jobQueue();
        return queue.use() != Use.LEAVE && picksOfQueue.getOrDefault(name, 0) >= capacity.freeOf(name);
    }

    private void admit(QueueCursor queue, Way way, Account account, Cost cost, TurnOrder order) {
        Use use = queue.use();
        if (use != Use.LEAVE && picks.size() >= (use == Use.PREFETCH ? capacity.most() : capacity.freeThreads())) {
            // Prefetching past this job would keep every thread busy, and it would never get one.
            outOfThreads = true;
            return;
        }
        account.take(cost);
        Followers followers = queue.first().followers();
        Pick pick = followers == null
                ? queue.skip(way)
                : queue.skip(
                        way,
                        account.takeFollowers(
                                followers, way.costing(), queue.lane().privileged()));
        order.endTurn(queue);
        if (use != Use.LEAVE) {
            picks.add(pick);
            takenFrom.add(account);
            picksOfQueue.merge(queue.queue().jobQueue(), 1, Integer::sum);
        }
    }
}
