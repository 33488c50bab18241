package io.queuety.contract;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.RetryAfterException;
import io.queuety.support.ScratchDatabase;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** A provider's 429, and a person's pause. */
abstract class PausesContract extends Part {

    private static final String[] API = {
        "limits.api.max=100", "limits.api.window=1m", "handlers.a.limits=api", "handlers.b.limits=api"
    };

    /** A pause and the log row of its run are dated by separate readings of the clock. */
    private static final Duration SLACK = ofMillis(100);

    PausesContract(ScratchDatabase database) {
        super(database);
    }

    @Test
    void aDeferralPausesThoseWhoShareALimitAndUsesNoAttempt() {
        App app = deferringOnce(new RetryAfterException(HOUR));
        long deferred = app.dispatch(A.maxAttempts(1));
        app.queuety().dispatchAll(List.of(A, B, C));

        assertThat(app.drain()).extracting(LogEntry::handler).containsExactly("a", "c");
        assertThat(app.job(deferred).attempts()).isZero();
        assertThat(client().limiter().status("b").paused()).isTrue();
        assertThat(app.limiter().status("api").used()).isZero();
        assertThat(app.after(ofMinutes(59))).isEmpty();
        assertThat(app.after(ofMinutes(1))).hasSize(3);
        assertThat(app.jobs().log(deferred))
                .extracting(LogEntry::outcome)
                .containsExactly(Outcome.DEFERRED, Outcome.COMPLETED);
    }

    @Test
    void aDeferralOfAJobWithAKeyPausesOnlyThatKey() {
        App app = deferringOnce(new RetryAfterException(HOUR));
        app.dispatch(A.key("x"));
        app.drain();
        app.queuety().dispatchAll(List.of(A.key("x"), B.key("x"), A.key("y"), B));

        assertThat(app.drain()).hasSize(2);
        assertThat(app.after(HOUR)).hasSize(3);
    }

    @Test
    void aDeferralChoosesWhatItPauses() {
        App app = manual(API);

        assertThat(runsAfter(app, new RetryAfterException(HOUR).forJob())).containsExactlyInAnyOrder("a", "b", "c");
        assertThat(runsAfter(app, new RetryAfterException(HOUR).forHandler())).containsExactlyInAnyOrder("b", "c");
        assertThat(runsAfter(app, new RetryAfterException(HOUR).forLimit("api")))
                .containsExactly("c");
        assertThat(runsAfter(app, new RetryAfterException(HOUR).forLimit("typo")))
                .containsExactlyInAnyOrder("b", "c");
    }

    @Test
    void aHeaderIsSecondsOrADateAndAnyOtherGivesABoundedPause() {
        App app = manual(API);
        String date = DateTimeFormatter.RFC_1123_DATE_TIME.format(
                Instant.now().plus(HOUR).atOffset(ZoneOffset.UTC));

        assertThat(pauseFor(app, date)).isBetween(ofMinutes(58), HOUR);
        assertThat(pauseFor(app, " 600 ")).isBetween(ofMinutes(9), ofMinutes(10));
        for (String header : new String[] {null, "", "soon", "-5", "99999999999999999999999", "864000"}) {
            assertThat(pauseFor(app, header)).as(header).isBetween(ofSeconds(1), ofSeconds(30));
        }
    }

    @Test
    void afterTooManyDeferralsItIsAFailure() {
        App app = manual("handlers.a.max-deferrals=2");
        app.script().on("a", (payload, job) -> {
            throw new RetryAfterException(Duration.ZERO);
        });
        long id = app.dispatch(A.maxAttempts(1));

        app.drain();
        app.after(ofSeconds(1));
        app.after(ofSeconds(2));

        assertThat(app.jobs().log(id))
                .extracting(LogEntry::outcome)
                .containsExactly(Outcome.DEFERRED, Outcome.DEFERRED, Outcome.FAILED);
    }

    @Test
    void aDateIsAlsoReadInItsTwoObsoleteForms() {
        App app = manual(API);

        for (String form : List.of("EEEE, dd-MMM-yy HH:mm:ss 'GMT'", "EEE MMM ppd HH:mm:ss yyyy")) {
            String date = DateTimeFormatter.ofPattern(form, Locale.US)
                    .format(Instant.now().plus(ofMinutes(10)).atOffset(ZoneOffset.UTC));
            assertThat(pauseFor(app, date)).as(date).isBetween(ofMinutes(9), ofMinutes(10));
        }
    }

    @Test
    void aWaitOfNextToNothingBecomesASecondAndDoublesUpToAMinute() {
        assertBacksOff(manual(API), A, new RetryAfterException("0"), 1, 2, 4, 8, 16, 32, 60, 60);
    }

    @Test
    void aWaitBacksOffWhetherItIsZeroTinyOrPast() {
        App app = manual(API);

        assertBacksOff(app, A, new RetryAfterException(Duration.ZERO), 1, 2);
        assertBacksOff(app, A, new RetryAfterException(ofMillis(9)), 1, 2);
        for (String past : List.of(
                "Sun, 06 Nov 1994 08:49:37 GMT", "Sunday, 06-Nov-94 08:49:37 GMT", "Sun Nov  6 08:49:37 1994")) {
            assertBacksOff(app, A, new RetryAfterException(past), 1, 2);
        }
    }

    @Test
    void aWaitOfZeroBacksOffWhateverItPauses() {
        App app = manual(API);

        assertBacksOff(app, A, new RetryAfterException("0").forJob(), 1, 2);
        assertBacksOff(app, A, new RetryAfterException("0").forHandler(), 1, 2);
        assertBacksOff(app, A, new RetryAfterException("0").forLimit("api"), 1, 2);
        assertBacksOff(app, A.key("x"), new RetryAfterException("0"), 1, 2);
        assertBacksOff(app, C, new RetryAfterException("0"), 1, 2);
    }

    @Test
    void aWaitOfZeroHoldsBackTheOtherJobsToo() {
        App app = manual(with(API, "limits.api.max=5", "handlers.a.max-deferrals=5"));
        app.script().on("a", (payload, job) -> {
            throw new RetryAfterException("0");
        });
        app.dispatch(10, A);

        List<LogEntry> runs = new ArrayList<>(app.drain());
        runs.addAll(app.after(ofSeconds(1)));

        assertThat(gaps(runs))
                .isNotEmpty()
                .allMatch(gap -> gap.compareTo(ofSeconds(1).minus(SLACK)) >= 0);
    }

    @Test
    void aWaitOfTenMillisecondsIsTakenAsItIs() {
        App app = deferringOnce(new RetryAfterException(ofMillis(10)));
        long id = app.dispatch(A);

        app.drain();
        app.after(ofMillis(10));

        assertThat(app.job(id).status()).isEqualTo(JobStatus.COMPLETED);
    }

    @Test
    void aPauseStopsJobsAndPermitsThroughARestart() {
        App client = client();
        client.limiter().pause("api");
        client.limiter().pause("c", "x");
        App app = manual(API);
        app.queuety().dispatchAll(List.of(A, B.key("x"), C.key("x"), C.key("y"), C));

        assertThat(app.after(Duration.ofDays(400))).hasSize(2);
        assertThat(app.limiter().tryAcquire("a").granted()).isFalse();
        assertThat(app.limiter().tryAcquire("c", "x").granted()).isFalse();
        client.limiter().resume("api");
        assertThat(app.drain()).hasSize(2);
        client.limiter().resume("c", "x");
        assertThat(app.drain()).hasSize(1);
    }

    private App deferringOnce(RetryAfterException deferral) {
        App app = manual(API);
        app.script().throwOnce("a", deferral);
        return app;
    }

    private static List<String> runsAfter(App app, RetryAfterException deferral) {
        defer(app, A.key("x"), deferral);
        app.queuety().dispatchAll(List.of(A.key("y"), B.key("y"), C));
        return app.drain().stream().map(LogEntry::handler).toList();
    }

    /** Real time passes too, so a run may come before the last step of its wait: the log says whether it was early. */
    private static void assertBacksOff(App app, JobRequest request, RetryAfterException deferral, int... seconds) {
        app.tester().reset();
        AtomicInteger calls = new AtomicInteger();
        app.script().on(request.handler(), (payload, job) -> {
            if (calls.getAndIncrement() < seconds.length) {
                throw deferral;
            }
        });
        long id = app.dispatch(request);
        app.drain();

        for (int i = 0; i < seconds.length; i++) {
            Duration wait = ofSeconds(seconds[i]);
            Duration quarter = wait.dividedBy(4);
            app.after(wait.minus(quarter));
            app.after(quarter);

            List<Duration> gaps = gaps(app.jobs().log(id));
            assertThat(gaps).as("waits after %s", deferral).hasSizeGreaterThan(i);
            assertThat(gaps.get(i)).as("wait %d after %s", i + 1, deferral).isGreaterThanOrEqualTo(wait.minus(SLACK));
        }
    }

    private static List<Duration> gaps(List<LogEntry> runs) {
        return IntStream.range(1, runs.size())
                .mapToObj(i -> Duration.between(
                        runs.get(i - 1).finishedAt(), runs.get(i).startedAt()))
                .toList();
    }

    private static Duration pauseFor(App app, String header) {
        defer(app, A, new RetryAfterException(header));
        return app.limiter().timeUntilAvailable("a");
    }

    private static void defer(App app, JobRequest job, RetryAfterException deferral) {
        app.tester().reset();
        app.script().throwOnce("a", deferral);
        app.dispatch(job);
        assertThat(app.drain()).extracting(LogEntry::outcome).containsExactly(Outcome.DEFERRED);
    }
}
