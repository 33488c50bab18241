package io.queuety.sample.standin;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** That the provider refuses no call means something only if it refuses those past its quotas. */
class StandInProviderTests {

    private final HttpClient client = HttpClient.newHttpClient();
    private volatile Instant now = Instant.EPOCH;

    @AutoClose
    private final StandInProvider provider;

    StandInProviderTests() throws IOException {
        provider = new StandInProvider(0, () -> now);
    }

    @Test
    void refusesTheEleventhRequestUntilTheFirstIsFiveSecondsOld() throws Exception {
        for (int n = 0; n < 10; n++) {
            assertThat(ask("Hello").statusCode()).isEqualTo(200);
        }

        now = Instant.ofEpochMilli(4_999);
        HttpResponse<String> refusal = ask("Hello");
        assertThat(refusal.statusCode()).isEqualTo(429);
        assertThat(refusal.headers().firstValue("Retry-After")).hasValue("1");

        now = Instant.ofEpochMilli(5_000);
        assertThat(ask("Hello").statusCode()).isEqualTo(200);
        assertThat(provider.accepted()).isEqualTo(11);
        assertThat(provider.refused()).isEqualTo(1);
    }

    @Test
    void refusesTokensPastItsQuotaForTheRestOfTheMinute() throws Exception {
        assertThat(ask("word".repeat(4_000)).body()).contains("\"prompt_tokens\":4000");

        now = Instant.ofEpochSecond(20);

        assertThat(ask("Hello").headers().firstValue("Retry-After")).hasValue("40");
    }

    @Test
    void saysHowManyOutputTokensRemainAndRefusesPastThem() throws Exception {
        for (int n = 1; n <= 60; n++) {
            now = Instant.ofEpochMilli(500L * n);
            HttpResponse<String> answer = ask("Hello");
            assertThat(answer.headers().firstValue("x-ratelimit-remaining-output-tokens"))
                    .hasValue(String.valueOf(3_000 - 50 * n));
            assertThat(answer.headers().firstValue("x-ratelimit-reset-output-tokens"))
                    .hasValue((60_500 - 500 * n) + "ms");
        }

        now = Instant.ofEpochSecond(50);

        assertThat(ask("Hello").statusCode()).isEqualTo(429);
    }

    @Test
    void refusesABodyThatIsNotJson() throws Exception {
        assertThat(post("{").statusCode()).isEqualTo(400);
    }

    private HttpResponse<String> ask(String text) throws Exception {
        return post("{\"messages\": [{\"role\": \"user\", \"content\": \"" + text + "\"}]}");
    }

    private HttpResponse<String> post(String body) throws Exception {
        URI completions = URI.create(provider.url() + "/chat/completions");
        return client.send(
                HttpRequest.newBuilder(completions)
                        .POST(BodyPublishers.ofString(body))
                        .build(),
                BodyHandlers.ofString());
    }
}
