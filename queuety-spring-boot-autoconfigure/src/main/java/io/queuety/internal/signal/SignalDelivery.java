package io.queuety.internal.signal;

import io.queuety.internal.claim.PollListener;
import io.queuety.internal.claim.Wakeups;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.registry.StoredLimits;
import io.queuety.internal.store.LazyThread;
import io.queuety.internal.store.Outage;
import io.queuety.internal.store.PendingJobs.Poll;
import io.queuety.internal.store.Signals;
import io.queuety.internal.store.Signals.Progress;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Wakes the jobs that await the signals which have committed. A sender does that for its own signal. What it leaves, as by
 * a crash, shows in the next poll of any worker. Each step may be repeated.
 */
public final class SignalDelivery implements PollListener, AutoCloseable {

    private static final Logger log = LoggerFactory.getLogger(SignalDelivery.class);
    private static final Duration LOCK_RETRY = Duration.ofMillis(20);

    /** A signal that a poll sees undelivered is nearly always about to be delivered by its sender, so not every poll looks. */
    private static final Duration BETWEEN_LOOKS = Duration.ofMillis(100);

    private final Signals signals;
    private final Wakeups wakeups;
    private final LazyThread thread = new LazyThread("queuety-signals", new Outage("deliver signals"), this::runOnce);
    private volatile long oldestSignal = Micros.NEVER;
    private volatile long nextLook = System.nanoTime();

    public SignalDelivery(Signals signals, Wakeups wakeups) {
        this.signals = signals;
        this.wakeups = wakeups;
    }

    /** Delivers a signal that has just committed, as far as that goes at once. Its sender has succeeded, so it never throws. */
    void afterCommit(String name, Signals.Delivered soFar) {
        try {
            if (announce(soFar) == Progress.DONE || deliver(name) == Progress.DONE) {
                return;
            }
        } catch (DataAccessException e) {
            log.debug("A signal is delivered later", e);
        }
        thread.wake();
    }

    @Override
    public void onFullPoll(Poll poll, StoredLimits limits, long began) {
        oldestSignal = poll.oldestSignal();
        if (poll.oldestSignal() == Signals.UNDELIVERED && began - nextLook >= 0) {
            nextLook = began + BETWEEN_LOOKS.toNanos();
            thread.wake();
        }
    }

    /** Delivers all that no other transaction holds. Returns whether there was any. */
    public boolean runWhole() {
        boolean any = false;
        while (runOnce().filter(Duration::isZero).isPresent()) {
            any = true;
        }
        return any;
    }

    /** Deletes some signals that were delivered by an instant, and returns their number. It asks only if a poll has seen any. */
    public int deleteOld(long until) {
        return oldestSignal <= until ? signals.deleteOld(until) : 0;
    }

    @Override
    public void close() throws InterruptedException {
        thread.close();
    }

    /** Gives each signal one step, so that one with many jobs holds up no other. Returns when there is more to do. */
    private Optional<Duration> runOnce() {
        List<Progress> steps = signals.undelivered().stream().map(this::deliver).toList();
        if (steps.isEmpty()) {
            return Optional.empty();
        }
        return Optional.of(steps.stream().allMatch(Progress.LOCKED::equals) ? LOCK_RETRY : Duration.ZERO);
    }

    private Progress deliver(String name) {
        return announce(signals.deliver(name));
    }

    private Progress announce(Signals.Delivered step) {
        if (step.jobs() > 0) {
            wakeups.afterCommit(step.notified());
        }
        return step.progress();
    }
}
