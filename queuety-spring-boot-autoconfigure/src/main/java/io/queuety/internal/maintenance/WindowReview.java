package io.queuety.internal.maintenance;

import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.KeptWindows.KeptWindow;
import io.queuety.internal.store.Limits;
import io.queuety.internal.store.PendingJobs.LaneHead;
import io.queuety.internal.store.Store;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** Finds the windows that are in use though no declaration names them, and forgets those that no longer are. */
final class WindowReview {

    private final Store store;
    private final long interval;

    /** Takes the time between two reviews, in which a run may end unseen. */
    WindowReview(Store store, long interval) {
        this.store = store;
        this.interval = interval;
    }

    /** Returns each name's longest window among its keys' plans and the limits that its waiting or recent jobs carry. */
    Map<String, Long> longestWindows(long now) {
        Map<String, Long> longest = new HashMap<>();
        // In the order of a job's life, so that one which moves on meanwhile is still seen.
        for (LaneHead head : store.pending().poll().lanes()) {
            if (head.lane().limit() != null) {
                longest.merge(
                        head.lane().handler(), Micros.of(head.lane().limit().window()), Math::max);
            }
        }
        store.keptWindows()
                .ofRunningJobs()
                .forEach((handler, length) -> store.keptWindows().keep(new KeptWindow(handler, length, now + length)));
        Map<String, List<KeptWindow>> kept =
                store.keptWindows().all().stream().collect(Collectors.groupingBy(KeptWindow::name));
        for (Limits.Row row : store.limits().all()) {
            longest.merge(row.name(), review(row, kept.getOrDefault(row.name(), List.of()), now), Math::max);
        }
        return longest;
    }

    private long review(Limits.Row row, List<KeptWindow> kept, long now) {
        long ofPlans = row.keysUntil() > now ? store.keptWindows().ofPlans(row.name()) : 0;
        if (row.longestWindow() > longest(kept, ofPlans)) {
            // It is that of a plan which has been removed, or a worker of the release before has used it.
            store.keptWindows().keep(new KeptWindow(row.name(), row.longestWindow(), now + row.longestWindow()));
            return row.longestWindow();
        }
        Predicate<KeptWindow> expired = window -> window.neededUntil() + interval < now;
        long needed = longest(kept.stream().filter(expired.negate()).toList(), ofPlans);
        if (row.longestWindow() <= needed || store.keptWindows().lowerLongest(row, needed)) {
            kept.stream().filter(expired).forEach(store.keptWindows()::forget);
        }
        return needed;
    }

    private static long longest(List<KeptWindow> windows, long least) {
        return windows.stream().mapToLong(KeptWindow::length).reduce(least, Math::max);
    }
}
