package io.queuety.internal.limit;

import static java.util.Objects.requireNonNull;

import io.queuety.internal.limit.Overtaking.Waiter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The use of each quota during one selection: what was counted, plus what the jobs chosen so far take. */
final class RoomLedger {

    private final Usage usage;
    private final Overtaking overtaking;
    private final Map<Quota, Balance> balances = new HashMap<>();
    private final Map<String, Set<Balance>> carriedByHandler = new HashMap<>();

    RoomLedger(Usage usage, Overtaking overtaking) {
        this.usage = usage;
        this.overtaking = overtaking;
    }

    long now() {
        return usage.now();
    }

    /** Lets nothing pass the jobs that have been refused so far. */
    void endPriority() {
        balances.values().forEach(balance -> balance.passable.clear());
    }

    /** Takes the {@link Keys#text() text} of the demand's keys. */
    Account accountOf(Demand demand, String key) {
        Room room = usage.room(demand);
        List<Balance> own = new ArrayList<>(room.quotas().size());
        for (QuotaUsage counted : room.quotas()) {
            own.add(balances.computeIfAbsent(counted.quota(), quota -> new Balance(counted, overtaking)));
        }
        Set<Balance> carried = carriedByHandler.computeIfAbsent(demand.handler(), handler -> new HashSet<>());
        if (demand.carried() != null) {
            carried.add(requireNonNull(balances.get(Quota.carried(demand.handler(), demand.carried()))));
        }
        return new Account(key, own, carried, room.pause());
    }

    List<QuotaUsage> pacesOf(Stream<Account> accounts) {
        return accounts.flatMap(account -> account.own.stream())
                .filter(balance -> balance.quota().paced())
                .distinct()
                .map(balance -> balance.usage)
                .toList();
    }

    /** The quotas of one demand. */
    static final class Account {

        private final String key;
        private final List<Balance> own;
        /** The limits that some of its handler's jobs carry. All of its jobs count towards them. */
        private final Set<Balance> carried;

        private final Optional<Obstacle> pause;

        private Account(String key, List<Balance> own, Set<Balance> carried, Optional<Obstacle> pause) {
            this.key = key;
            this.own = own;
            this.carried = carried;
            this.pause = pause;
        }

        /** Returns what refuses a job, or null if it has room. */
        @Nullable
        Room refusal(Cost cost, boolean privileged) {
            if (pause.isPresent()) {
                return new Room(List.of(), pause);
            }
            List<Balance> refusing = refusing(cost, privileged);
            return refusing.isEmpty()
                    ? null
                    : new Room(refusing.stream().map(Balance::withKept).toList(), pause);
        }

        /** Returns whether a breaker lets one job try. */
        boolean onTrial() {
            return own.stream().anyMatch(balance -> balance.quota().source() == Quota.Source.BREAKER);
        }

        boolean tooSmallFor(Cost cost, boolean privileged) {
            return pause.isEmpty()
                    && own.stream().anyMatch(balance -> balance.quota().tooLarge(cost, privileged));
        }

        void take(Cost cost) {
            for (Balance balance : own) {
                balance.usage = balance.usage.afterStart(cost);
            }
            for (Balance balance : carried) {
                if (!own.contains(balance)) {
                    balance.usage = balance.usage.afterStart(cost);
                }
            }
        }

        /** Adds to the run that it has just taken as many followers as fit, in order. One that could never fit stops no other. */
        Followers takeFollowers(Followers followers, UnaryOperator<Cost> costing, boolean privileged) {
            List<Balance> weighing = own.stream()
                    .filter(balance -> followers.weighIn(balance.quota()))
                    .toList();
            List<Candidate> taken = new ArrayList<>();
            for (Candidate job : followers.jobs()) {
                Cost cost = costing.apply(job.cost());
                if (weighing.stream()
                        .allMatch(
                                balance -> balance.seenBy(key, cost, privileged).admitsFollower(cost, privileged))) {
                    weighing.forEach(balance -> balance.usage = balance.usage.afterFollower(cost));
                    taken.add(job);
                } else if (!tooSmallFor(cost, privileged)) {
                    break;
                }
            }
            return new Followers(taken, followers.requestUnits());
        }

        /**
         * Keeps room for a refused job from the jobs behind it, or small ones would starve a large one. It keeps none
         * where something narrower or slower holds the job anyway, such as its own key, since that must delay no other.
         */
        void keepRoom(Candidate job, Cost cost, boolean privileged) {
            List<Balance> refusing = refusing(cost, privileged);
            // One that only stands behind a large job must not pass that wait on to its other limits.
            if (pause.isPresent() || refusing.stream().anyMatch(balance -> balance.fitsButForKept(cost, privileged))) {
                return;
            }
            Waiter waiter = new Waiter(
                    job.id(),
                    job.runAt(),
                    key,
                    cost,
                    refusing.stream().map(Balance::quota).toList());
            for (Balance balance : own) {
                Quota kept = balance.quota();
                // Until its next slot nobody takes from a paced quota, and what is kept would only make it look full.
                if (kept.weighted()
                        && balance.usage.nextSlot() <= balance.usage.now()
                        && waiter.lacking().stream()
                                .allMatch(holding -> holding.weighted()
                                        && holding.window() <= kept.window()
                                        && (holding.key() == null || kept.key() != null))) {
                    balance.kept += kept.amount(cost);
                    balance.passable.add(waiter);
                }
            }
        }

        private List<Balance> refusing(Cost cost, boolean privileged) {
            List<Balance> refusing = new ArrayList<>(0);
            for (Balance balance : own) {
                if (balance.seenBy(key, cost, privileged).refusal(cost, privileged) != null) {
                    refusing.add(balance);
                }
            }
            return refusing;
        }
    }

    private static final class Balance {

        private final Overtaking overtaking;
        /** The jobs that it keeps room for, of the priority that is being served. */
        private final List<Waiter> passable = new ArrayList<>(0);

        private QuotaUsage usage;
        private long kept;

        Balance(QuotaUsage usage, Overtaking overtaking) {
            this.usage = usage;
            this.overtaking = overtaking;
        }

        Quota quota() {
            return usage.quota();
        }

        QuotaUsage withKept() {
            return usage.plus(kept);
        }

        /** Returns the use with the room that is kept from one job. */
        QuotaUsage seenBy(String key, Cost cost, boolean privileged) {
            if (passable.isEmpty() || !fitsButForKept(cost, privileged)) {
                return withKept();
            }
            long passed = amount(passable.stream()) - amount(overtaking.inTheWay(passable, key, cost, usage.now()));
            return usage.plus(kept - passed);
        }

        private long amount(Stream<Waiter> waiters) {
            return waiters.mapToLong(waiter -> quota().amount(waiter.cost())).sum();
        }

        boolean fitsButForKept(Cost cost, boolean privileged) {
            return usage.excess(cost, privileged) == 0 && withKept().excess(cost, privileged) > 0;
        }
    }
}
