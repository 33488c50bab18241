package io.queuety.clients;

import static io.queuety.Outcome.COMPLETED;
import static io.queuety.Outcome.DEFERRED;
import static io.queuety.Outcome.FAILED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.queuety.LogEntry;
import io.queuety.clients.standin.Account;
import io.queuety.clients.standin.Answer;
import io.queuety.clients.standin.Call;
import io.queuety.clients.standin.FixedWindows;
import io.queuety.clients.standin.Meter;
import io.queuety.clients.standin.Stranger;
import io.queuety.support.Spans;
import java.time.Duration;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds through every client. Each retries a call once. */
abstract class ClientContract extends ClientFixture {

    /** Makes one call, and returns the answer's text. */
    abstract String ask();

    /** Returns what the client throws for a 429. */
    abstract Class<? extends Exception> tooManyRequests();

    @Test
    void theFirstCallUsesTheJobsPlace() {
        limiter.register("api", 1, HOUR);

        LogEntry run = run("limited", () -> assertThat(ask()).isEqualTo("Yes."));

        assertThat(run.outcome()).as(run.toString()).isEqualTo(COMPLETED);
        assertThat(limiter.status("api").used()).isEqualTo(1);
    }

    @Test
    void furtherCallsAndRetriesCount() {
        account.answerNext(Answer.of(500).with("retry-after-ms", "1"));

        assertThat(run("limited", () -> ask(2)).outcome()).isEqualTo(COMPLETED);
        assertThat(account.calls()).extracting(Call::status).containsExactly(500, 200, 200);
        assertThat(limiter.status("api").used()).isEqualTo(3);
    }

    @Test
    void furtherCallsAndRetriesWaitForRoom() {
        Duration window = Duration.ofMillis(200);
        limiter.register("api", 1, window);
        account.answerNext(Answer.of(500).with("retry-after-ms", "1"));

        assertThat(run("limited", () -> ask(2)).outcome()).isEqualTo(COMPLETED);
        assertThat(account.calls()).hasSize(3);
        Spans.assertWithinLimit(
                account.calls().stream().map(call -> call.as(Meter.REQUESTS)).toList(), 1, window);
    }

    @Test
    void outsideAJobACallTakesAPermit() {
        limiter.register("api", 1, HOUR);

        assertThat(ask()).isEqualTo("Yes.");

        assertThat(limiter.status("api").used()).isEqualTo(1);
        assertThatThrownBy(this::ask).hasStackTraceContaining("PermitRefusedException");
        assertThat(account.calls()).hasSize(1);
    }

    @Test
    void headersAreFollowed() {
        account = standIn.open(
                new Account(Map.of(Meter.REQUESTS, new FixedWindows(10, HOUR)), Stranger.atEachReset(6, HOUR)));
        ask();

        IntStream.range(0, 6).forEach(job -> dispatch("limited", this::ask));

        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(COMPLETED, COMPLETED, COMPLETED);
        assertThat(account.calls()).extracting(Call::status).containsOnly(200);
        assertThat(limiter.timeUntilAvailable("api")).isBetween(HOUR.minusMinutes(1), HOUR.plusMinutes(1));
    }

    @ParameterizedTest
    @ValueSource(ints = {429, 403, 503, 529})
    void aRefusalThatSaysWhenToReturnPausesAndDefers(int status) {
        account.answerNext(Answer.of(status).with("retry-after", "3600").notToBeRetried());

        LogEntry run = run("limited", this::ask);

        assertThat(run.outcome()).isEqualTo(DEFERRED);
        assertThat(run.error().orElseThrow()).contains(Integer.toString(status));
        assertThat(limiter.status("api").paused()).isTrue();
        assertThat(limiter.timeUntilAvailable("api")).isBetween(HOUR.minusMinutes(1), HOUR);

        tester.advance(HOUR);
        assertThat(tester.drain())
                .singleElement()
                .returns(COMPLETED, LogEntry::outcome)
                .returns(1, LogEntry::attempt);
    }

    @Test
    void aBare429OutsideAJobPausesAndIsPassedOn() {
        account.answerNext(Answer.of(429).notToBeRetried());

        assertThatThrownBy(this::ask).isInstanceOf(tooManyRequests());
        assertThat(limiter.status("api").paused()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {403, 503})
    void aPlainErrorPausesNothing(int status) {
        account = standIn.open(new Account(Map.of(Meter.REQUESTS, new FixedWindows(10, HOUR))));
        account.answerNext(Answer.of(status).notToBeRetried());

        assertThat(run("limited", this::ask).outcome()).isEqualTo(FAILED);
        assertThat(limiter.isLimited("api")).isFalse();
    }

    private void ask(int times) {
        IntStream.range(0, times).forEach(call -> ask());
    }
}
