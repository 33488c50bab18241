package io.queuety.internal.worker;

import io.queuety.JobStatus;
import io.queuety.NonRetryableException;
import io.queuety.Outcome;
import io.queuety.RetryAfterException;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Ending;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Decides what becomes of a job whose run did not complete. */
final class Verdicts {

    private static final Logger log = LoggerFactory.getLogger(Verdicts.class);

    private static final long LONGEST_BACKOFF = Micros.of(Duration.ofHours(1));
    private static final double JITTER = 0.25;

    private final Deferrals deferrals;

    Verdicts(Deferrals deferrals) {
        this.deferrals = deferrals;
    }

    Ending thrown(Run run, long finishedAt, Throwable thrown) {
        Optional<RetryAfterException> deferral = Errors.find(thrown, RetryAfterException.class);
        if (deferral.isPresent() && run.claim().deferrals() < run.settings().maxDeferrals()) {
            long delay = deferrals.defer(run.claim(), deferral.get());
            log.info(
                    "Job {} of '{}' was told to retry later",
                    run.id(),
                    run.claim().handler());
            return new Ending(
                    run.claim(),
                    JobStatus.PENDING,
                    false,
                    delay,
                    run.ran(Outcome.DEFERRED, finishedAt, Errors.text(thrown)));
        }
        return failed(
                run,
                run.ran(Outcome.FAILED, finishedAt, Errors.text(thrown)),
                Errors.find(thrown, NonRetryableException.class).isEmpty());
    }

    Ending interrupted(Run run, long finishedAt, Outcome why) {
        return switch (why) {
            case TIMED_OUT ->
                failed(
                        run,
                        run.ran(
                                why,
                                finishedAt,
                                "It timed out after " + run.settings().timeout() + ", and its thread was interrupted."),
                        true);
            case LOST ->
                failed(
                        run,
                        run.ran(why, finishedAt, "Its worker's lease lapsed, and its thread was interrupted."),
                        true);
            default -> handedBack(run, finishedAt);
        };
    }

    /** The handler returned, so its call was made, but its transaction may not have committed. */
    Ending uncommitted(Run run, long finishedAt, Throwable thrown) {
        return failed(run, run.ran(Outcome.LOST, finishedAt, Errors.text(thrown)), true);
    }

    /** Ends a run of which nothing is known, and does nothing that could fail. */
    static Ending unknown(Run run, Throwable thrown) {
        return new Ending(
                run.claim(),
                run.isLastAttempt() ? JobStatus.FAILED : JobStatus.PENDING,
                true,
                backoff(run.settings().backoff(), run.attempt()),
                run.ran(Outcome.LOST, System.nanoTime(), thrown.getClass().getName()));
    }

    static Ending handedBack(Run run, long finishedAt) {
        return new Ending(
                run.claim(),
                JobStatus.PENDING,
                false,
                Ending.KEEP_DUE,
                run.ran(Outcome.INTERRUPTED, finishedAt, "Its worker shut down, and its thread was interrupted."));
    }

    /** Doubles with each attempt, up to an hour or the first back-off if that is longer, plus up to a quarter. */
    static long backoff(Duration first, int attempt) {
        double wait = Math.min(Math.scalb((double) Micros.of(first), Math.min(attempt - 1, 62)), (double)
                Math.max(LONGEST_BACKOFF, Micros.of(first)));
        return (long) (wait * (1 + ThreadLocalRandom.current().nextDouble(JITTER)));
    }

    private static Ending failed(Run run, Ending.Ran ran, boolean retryable) {
        String error = Errors.forLog(String.valueOf(ran.error()));
        if (!retryable || run.isLastAttempt()) {
            log.error(
                    "Job {} of '{}' has failed for good, in attempt {}: {}",
                    run.id(),
                    run.claim().handler(),
                    run.attempt(),
                    error);
            return new Ending(run.claim(), JobStatus.FAILED, true, Ending.KEEP_DUE, ran);
        }
        long delay = backoff(run.settings().backoff(), run.attempt());
        log.warn(
                "Job {} of '{}' failed attempt {}, and is due again in {} ms: {}",
                run.id(),
                run.claim().handler(),
                run.attempt(),
                delay / Micros.MILLISECOND,
                error);
        return new Ending(run.claim(), JobStatus.PENDING, true, delay, ran);
    }
}
