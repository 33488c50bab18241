package io.queuety.internal.claim;

import io.queuety.internal.limit.Candidate;
import io.queuety.internal.limit.CandidateQueue;
import io.queuety.internal.limit.CandidateQueue.Turns;
import io.queuety.internal.limit.Capacity;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.PendingJobs.Part;
import io.queuety.internal.store.Store;
import io.queuety.internal.store.Tables;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Reads the first due jobs of some lanes: of each key apart, where limits may tell keys apart. */
final class CandidateReader {

    private static final int LEAST_JOBS = 400;
    private static final int LEAST_KEYS = 100;

    /** A lane, or one key of it, from one job on. */
    private record Wanted(DueLane lane, String key, long turn, Candidate from) {}

    private final LaneStates states;

    CandidateReader(LaneStates states) {
        this.states = states;
    }

    /** Searches for keys with due jobs. This may take a while, so it comes before the locks are taken. */
    void findKeys(Store store, List<DueLane> lanes, long now, Capacity capacity) {
        List<DueLane> split = lanes.stream().filter(DueLane::splitByKey).toList();
        split.forEach(due ->
                states.keys(due.lane()).refill(store.pending(), due.head(), now, keysEach(split.size(), capacity)));
    }

    /** Takes the turns of the handlers that share a limit. */
    Candidates read(
            Tables tables,
            List<DueLane> lanes,
            StoredLimits limits,
            Map<String, Long> turns,
            long now,
            Capacity capacity) {
        List<Wanted> wanted = wanted(lanes, capacity);
        if (wanted.isEmpty()) {
            return new Candidates(List.of(), List.of(), List.of());
        }
        // Few queues are read deep enough to merge exactly; many share a read that does not grow with their number.
        int depth =
                Math.min(capacity.most() + 1, Math.max(2, Math.max(LEAST_JOBS, 2 * capacity.most()) / wanted.size()));
        List<List<Candidate>> firsts = tables.pending()
                .peek(
                        wanted.stream()
                                .map(part -> new Part(part.lane().lane().id(), part.key(), part.from()))
                                .toList(),
                        now,
                        depth);
        Set<Long> held = heldAsDuplicates(tables, wanted, firsts);

        Candidates candidates = new Candidates(new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
        for (int i = 0; i < wanted.size(); i++) {
            Wanted part = wanted.get(i);
            List<Candidate> due = firsts.get(i);
            List<Candidate> free = held.isEmpty()
                    ? due
                    : due.stream().filter(job -> !held.contains(job.id())).toList();
            if (free.isEmpty()) {
                due.forEach(job -> candidates.inTheWay().add(job.id()));
                continue;
            }
            Lane lane = part.lane().lane();
            CandidateQueue queue = new CandidateQueue(
                    lane,
                    part.key(),
                    new Turns(
                            limits.limitsOf(lane).groups().get(0), turns.getOrDefault(lane.handler(), 0L), part.turn()),
                    part.lane().use(),
                    free,
                    due.size() == depth || free.size() < due.size());
            candidates.queues().add(queue);
            if (part.lane().limited()) {
                candidates.demands().add(queue.demand());
            }
        }
        return candidates;
    }

    private List<Wanted> wanted(List<DueLane> lanes, Capacity capacity) {
        int keys = keysEach(lanes.stream().filter(DueLane::splitByKey).count(), capacity);
        List<Wanted> wanted = new ArrayList<>();
        for (DueLane due : lanes) {
            if (due.splitByKey()) {
                states.keys(due.lane())
                        .next(capacity.most(), keys)
                        .forEach(key -> wanted.add(new Wanted(due, key.key(), key.turn(), key.from())));
            } else {
                wanted.add(new Wanted(
                        due,
                        "",
                        states.keylessTurn(due.lane().handler()),
                        due.head().first()));
            }
        }
        return wanted;
    }

    /** Such a job cannot start before that dispatch ends, so it must take no room from the jobs that can. */
    private static Set<Long> heldAsDuplicates(Tables tables, List<Wanted> wanted, List<List<Candidate>> firsts) {
        List<Long> unique = new ArrayList<>();
        for (int i = 0; i < wanted.size(); i++) {
            if (wanted.get(i).lane().limited()) {
                firsts.get(i).stream().filter(Candidate::unique).forEach(job -> unique.add(job.id()));
            }
        }
        return tables.uniqueIds().held(unique);
    }

    private static int keysEach(long lanes, Capacity capacity) {
        return (int) Math.max(8, Math.max(LEAST_KEYS, capacity.most()) / Math.max(1, lanes));
    }
}
