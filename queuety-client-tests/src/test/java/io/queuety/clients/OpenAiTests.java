package io.queuety.clients;

import static io.queuety.Outcome.COMPLETED;
import static io.queuety.Outcome.DEFERRED;
import static io.queuety.Outcome.FAILED;
import static io.queuety.clients.OfficialClients.chat;
import static org.assertj.core.api.Assertions.assertThat;

import com.openai.client.OpenAIClient;
import com.openai.core.http.StreamResponse;
import com.openai.errors.RateLimitException;
import io.queuety.LogEntry;
import io.queuety.QueuetyRateLimiter;
import io.queuety.clients.standin.Answer;
import io.queuety.clients.standin.Api;
import io.queuety.clients.standin.Call;
import io.queuety.clients.standin.StandIn;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;

/** Also has the cases that are the same through every client. */
class OpenAiTests extends ClientContract {

    static class Client {
        @Bean
        OpenAIClient openAi(StandIn standIn, QueuetyRateLimiter limiter) {
            return OfficialClients.openAi(standIn.url(), limiter, "api")
                    .maxRetries(1)
                    .build();
        }
    }

    @Override
    Api api() {
        return Api.OPENAI;
    }

    @Override
    Class<?> client() {
        return Client.class;
    }

    @Override
    String ask() {
        return ask(openAi());
    }

    @Override
    Class<? extends Exception> tooManyRequests() {
        return RateLimitException.class;
    }

    @Test
    void aRetryAfterA429CountsAndTheJobCompletes() {
        account.answerNext(Answer.of(429).with("retry-after-ms", "100"));

        assertThat(run("limited", this::ask).outcome()).isEqualTo(COMPLETED);
        assertThat(account.calls()).extracting(Call::status).containsExactly(429, 200);
        assertThat(limiter.status("api").used()).isEqualTo(2);
    }

    @Test
    void waitingForRoomUsesNoneOfTheClientsTimeOut() {
        ask();
        tester.reset();
        limiter.register("api", 1, Duration.ofMillis(1_200));
        OpenAIClient impatient =
                openAi().withOptions(options -> options.maxRetries(0).timeout(Duration.ofSeconds(1)));

        LogEntry run = run("limited", () -> {
            ask(impatient);
            ask(impatient);
        });

        assertThat(run.outcome()).as(run.toString()).isEqualTo(COMPLETED);
    }

    @Test
    void aRunThatMeetsALongPauseIsDeferredAtOnce() {
        LogEntry run = run("limited", () -> {
            ask();
            limiter.pauseFor("api", HOUR);
            ask();
        });

        assertThat(run.outcome()).isEqualTo(DEFERRED);
        assertThat(account.calls()).hasSize(1);
    }

    @Test
    void aJobUnderNoLimitTakesAPermitAndIsDeferredByARefusal() {
        account.answerNext(Answer.of(429).with("retry-after", "3600").notToBeRetried());

        assertThat(run("unlimited", this::ask).outcome()).isEqualTo(DEFERRED);
        assertThat(limiter.status("api").used()).isEqualTo(1);
        assertThat(tester.drain()).isEmpty();
    }

    @Test
    void aBlockingStreamUsesTheJobsPlace() {
        LogEntry run = run("limited", () -> {
            try (StreamResponse<?> chunks = openAi().chat().completions().createStreaming(chat())) {
                assertThat(chunks.stream()).hasSize(1);
            }
        });

        assertThat(run.outcome()).isEqualTo(COMPLETED);
        assertThat(limiter.status("api").used()).isEqualTo(1);
    }

    @Test
    void anAsyncCallTakesAPermitBesideTheJobsPlace() {
        assertThat(run("limited", this::askAsync).outcome()).isEqualTo(COMPLETED);
        assertThat(limiter.status("api").used()).isEqualTo(2);
    }

    @Test
    void anAsyncCallWithoutRoomDefersTheJobThatWaitsForIt() {
        limiter.pauseFor("api", HOUR);

        assertThat(run("unlimited", this::askAsync).outcome()).isEqualTo(DEFERRED);
        assertThat(account.calls()).isEmpty();
    }

    @Test
    void a429OnAnotherThreadPausesTheLimitButUsesAnAttempt() {
        account.answerNext(Answer.of(429).with("retry-after", "3600").notToBeRetried());

        assertThat(run("unlimited", this::askAsync).outcome()).isEqualTo(FAILED);
        assertThat(limiter.status("api").paused()).isTrue();
    }

    private void askAsync() {
        openAi().async().chat().completions().create(chat()).join();
    }

    private OpenAIClient openAi() {
        return context.getBean(OpenAIClient.class);
    }

    private static String ask(OpenAIClient client) {
        return client.chat()
                .completions()
                .create(chat())
                .choices()
                .get(0)
                .message()
                .content()
                .orElseThrow();
    }
}
