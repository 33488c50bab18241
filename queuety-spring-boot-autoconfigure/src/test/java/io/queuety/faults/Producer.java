package io.queuety.faults;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.MINUTES;

import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.ScheduledFuture;
import java.util.function.BooleanSupplier;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;

/** Dispatches a {@link Workload}: unlimited jobs at a steady rate, enough limited ones to keep each limit full, and jobs with their signals. */
final class Producer {

    private static final int TICKS_A_SECOND = 5;
    private static final int SIGNALS_A_TICK = 4;

    private final ScheduledExecutorService timer = Executors.newSingleThreadScheduledExecutor();
    private final Deque<String> unsent = new ArrayDeque<>();
    private final Set<String> sent = new HashSet<>();
    private final Rig rig;
    private final Random random;
    private final BooleanSupplier behind;
    private final int unlimitedASecond;
    private final ScheduledFuture<?> ticks;
    private int elapsedTicks;

    Producer(Rig rig, long seed, int unlimitedASecond) {
        this(rig, seed, unlimitedASecond, () -> false);
    }

    /** Dispatches only limited jobs while the workers are behind. */
    Producer(Rig rig, long seed, int unlimitedASecond, BooleanSupplier behind) {
        this.rig = rig;
        this.behind = behind;
        this.random = new Random(seed);
        this.unlimitedASecond = unlimitedASecond;
        rig.closing(timer::shutdownNow);
        ticks = timer.scheduleAtFixedRate(this::tick, 0, 1000 / TICKS_A_SECOND, MILLISECONDS);
    }

    private void tick() {
        elapsedTicks++;
        try {
            List<JobRequest> requests = new ArrayList<>();
            boolean keepingUp = !behind.getAsBoolean();
            for (int i = 0; keepingUp && i < unlimitedASecond / TICKS_A_SECOND; i++) {
                requests.add(request(random.nextInt(5) == 0 ? "charge" : "quick"));
            }
            for (String handler : Workload.LIMITED) {
                long waiting = rig.jobs().count(JobQuery.all().handler(handler).status(JobStatus.PENDING));
                for (long i = waiting; i < Workload.MAX * 3 / 2; i++) {
                    requests.add(request(handler));
                }
            }
            for (int i = 0; keepingUp && i < SIGNALS_A_TICK; i++) {
                String signal = "signal " + elapsedTicks + "." + i;
                requests.add(JobRequest.of("awaiting", signal).maxAttempts(50));
                unsent.add(signal);
            }
            // Some signals come before their job, some race with its first run, and some come when it waits.
            signalAllBut(random.nextInt(3 * SIGNALS_A_TICK));
            rig.dispatch(requests);
            signalAllBut(random.nextInt(3 * SIGNALS_A_TICK));
        } catch (DataAccessException | TransactionException databaseIsDown) {
            // These jobs were not accepted, and nothing is promised for them.
        }
    }

    /** One that the database does not accept is sent again. */
    private void signalAllBut(int kept) {
        while (unsent.size() > kept) {
            rig.queuety().signal(unsent.element(), unsent.element());
            sent.add(unsent.remove());
        }
    }

    private JobRequest request(String handler) {
        int millis = random.nextInt(handler.equals("charge") ? 30 : 60);
        // Enough attempts that no run of bad luck fails a job, so that each must complete.
        JobRequest request = JobRequest.of(handler, millis).maxAttempts(50);
        return handler.equals("call_for_tenant") ? request.key(tenant()).cost(Workload.costOf(millis)) : request;
    }

    /** One of three, of which one gives way to a new one every ten seconds, so that keys also fall idle. */
    private String tenant() {
        return "tenant-" + (elapsedTicks / (10 * TICKS_A_SECOND) + random.nextInt(3));
    }

    /** Stops dispatching, and throws what stopped it earlier, if anything did. */
    void stop() throws Exception {
        if (ticks.isDone()) {
            ticks.get();
        }
        timer.shutdown();
        if (!timer.awaitTermination(2, MINUTES)) {
            throw new AssertionError("A dispatch is stuck");
        }
        Rig.await("the last signals").ignoreExceptions().untilAsserted(() -> signalAllBut(0));
    }

    /** Returns how many signals the database no longer had, whose jobs would wait on. Call it after {@link #stop}. */
    int resendLostSignals() {
        List<String> stored = Rig.await("the stored signals")
                .ignoreExceptions()
                .until(() -> rig.jdbc().queryForList("SELECT name FROM queuety_signals", String.class), names -> true);
        Set<String> lost = new HashSet<>(sent);
        stored.forEach(lost::remove);
        unsent.addAll(lost);
        Rig.await("the lost signals").ignoreExceptions().untilAsserted(() -> signalAllBut(0));
        return lost.size();
    }
}
