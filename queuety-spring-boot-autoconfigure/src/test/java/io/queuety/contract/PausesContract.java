package io.queuety.contract;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobRequest;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.RetryAfterException;
import io.queuety.support.ScratchDatabase;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A provider's 429, and a person's pause. */
abstract class PausesContract extends Part {

    private static final String[] API = {
        "limits.api.max=100", "limits.api.window=1m", "handlers.a.limits=api", "handlers.b.limits=api"
    };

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
        app.dispatch(A.maxAttempts(1));

        assertThat(app.drain())
                .extracting(LogEntry::outcome)
                .containsExactly(Outcome.DEFERRED, Outcome.DEFERRED, Outcome.FAILED);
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
