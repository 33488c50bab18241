package io.queuety.sample.standin;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * A chat-completions API that allows 10 requests in 5 seconds, and 4,000 input and 3,000 output tokens a minute. It
 * answers 429 past that. Its headers say how many output tokens remain.
 */
public final class StandInProvider implements AutoCloseable {

    private static final String ANSWER = "Jobs wait in their rows. The window slides, a place frees. Nobody says no.";
    private static final int ANSWER_TOKENS = 50;
    private static final int CHARACTERS_PER_TOKEN = 4;

    // The server has one thread, so the quotas need no lock.
    private final Quota requests = new Quota(10, Duration.ofSeconds(5));
    private final Quota input = new Quota(4_000, Duration.ofMinutes(1));
    private final Quota output = new Quota(3_000, Duration.ofMinutes(1));
    private final AtomicLong accepted = new AtomicLong();
    private final AtomicLong refused = new AtomicLong();
    private final InstantSource clock;
    private final HttpServer server;

    StandInProvider(int port, InstantSource clock) throws IOException {
        this.clock = clock;
        this.server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), port), 0);
        server.createContext("/v1/chat/completions", this::serve);
        server.start();
    }

    public URI url() {
        return URI.create("http://localhost:" + server.getAddress().getPort() + "/v1");
    }

    public long accepted() {
        return accepted.get();
    }

    public long refused() {
        return refused.get();
    }

    @Override
    public void close() {
        server.stop(0);
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            JsonNode request;
            try {
                request = JsonMapper.shared().readTree(exchange.getRequestBody());
            } catch (JacksonException e) {
                send(exchange, 400, error("The body is not JSON."));
                return;
            }
            complete(exchange, request.at("/messages/0/content").asString("").length() / CHARACTERS_PER_TOKEN);
        }
    }

    private void complete(HttpExchange exchange, int promptTokens) throws IOException {
        int total = promptTokens + ANSWER_TOKENS;
        Instant now = clock.instant();
        Instant fits = Collections.max(
                List.of(requests.fitsAt(1, now), input.fitsAt(promptTokens, now), output.fitsAt(ANSWER_TOKENS, now)));
        if (fits.isAfter(now)) {
            refused.incrementAndGet();
            long seconds = Duration.between(now, fits).minusNanos(1).toSeconds() + 1;
            exchange.getResponseHeaders().set("Retry-After", Long.toString(seconds));
            send(exchange, 429, error("Rate limit reached."));
            return;
        }
        requests.take(1, now);
        input.take(promptTokens, now);
        output.take(ANSWER_TOKENS, now);
        Headers headers = exchange.getResponseHeaders();
        headers.set("x-ratelimit-remaining-output-tokens", Long.toString(output.remaining()));
        headers.set(
                "x-ratelimit-reset-output-tokens",
                Duration.between(now, output.growsAt()).toMillis() + "ms");
        accepted.incrementAndGet();
        var choice = Map.of("message", Map.of("role", "assistant", "content", ANSWER));
        var usage = Map.of("prompt_tokens", promptTokens, "completion_tokens", ANSWER_TOKENS, "total_tokens", total);
        send(exchange, 200, Map.of("choices", List.of(choice), "usage", usage));
    }

    private static Object error(String message) {
        return Map.of("error", Map.of("message", message));
    }

    private static void send(HttpExchange exchange, int status, Object body) throws IOException {
        byte[] json = JsonMapper.shared().writeValueAsBytes(body);
        exchange.getResponseHeaders().set("Content-Type", "application/json");
        exchange.sendResponseHeaders(status, json.length);
        exchange.getResponseBody().write(json);
    }
}
