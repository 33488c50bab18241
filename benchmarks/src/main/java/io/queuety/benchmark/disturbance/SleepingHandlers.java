package io.queuety.benchmark.disturbance;

import io.queuety.QueuetyHandler;
import io.queuety.RateLimit;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicLong;

/** Handlers that sleep for as many milliseconds as their payload says, and count their own starts. */
public final class SleepingHandlers {

    static final String WORK = "work";
    static final String OTHER = "other";
    static final String KEYED = "keyed";
    static final int MAX_FOR_A_KEY = 100;

    /** The payload of a job that runs until {@link #endLongJob()}. */
    static final long LONG = -1;

    private final AtomicLong noOps = new AtomicLong();
    private final AtomicLong sleeps = new AtomicLong();
    private final CountDownLatch longJobStarted = new CountDownLatch(1);
    private final CountDownLatch longJobEnded = new CountDownLatch(1);

    @QueuetyHandler(WORK)
    public void work(Long millis) throws InterruptedException {
        run(millis);
    }

    @QueuetyHandler(OTHER)
    public void other(Long millis) throws InterruptedException {
        run(millis);
    }

    @QueuetyHandler(value = KEYED, rateLimit = @RateLimit(max = MAX_FOR_A_KEY, window = "1h", perKey = true))
    public void keyed(Long millis) throws InterruptedException {
        run(millis);
    }

    private void run(long millis) throws InterruptedException {
        if (millis == LONG) {
            longJobStarted.countDown();
            longJobEnded.await();
        } else if (millis == 0) {
            noOps.incrementAndGet();
        } else {
            sleeps.incrementAndGet();
            Thread.sleep(millis);
        }
    }

    long noOps() {
        return noOps.get();
    }

    long sleeps() {
        return sleeps.get();
    }

    void awaitLongJob() throws InterruptedException {
        longJobStarted.await();
    }

    void endLongJob() {
        longJobEnded.countDown();
    }
}
