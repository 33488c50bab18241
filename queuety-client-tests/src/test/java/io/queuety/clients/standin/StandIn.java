package io.queuety.clients.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A provider on loopback. A call takes a token for four bytes of its body, and 40% of the output that it allows. */
public final class StandIn implements AutoCloseable {

    private static final Duration LATENCY = Duration.ofMillis(20);
    private static final Pattern MAX_TOKENS = Pattern.compile("\"max_(?:completion_)?tokens\":(\\d+)");
    private static final String ERROR = """
            {"type": "error", "error": {"type": "api_error", "message": "No."}}""";
    private static final String OPENAI_STREAM = """
            data: {"id": "chat_1", "object": "chat.completion.chunk", "created": 1, "model": "stand-in", \
            "choices": [{"index": 0, "finish_reason": "stop", "delta": {"role": "assistant", "content": "Yes."}}]}

            data: [DONE]

            """;

    private final HttpServer server;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private volatile Account account = new Account(Map.of());

    private StandIn(HttpServer server) {
        this.server = server;
    }

    public static StandIn start() {
        // Or each answer waits 40 ms for an acknowledgement.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        try {
            StandIn standIn =
                    new StandIn(HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 200));
            standIn.server.setExecutor(standIn.threads);
            standIn.server.createContext("/", standIn::serve);
            standIn.server.start();
            return standIn;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String url() {
        return "http://127.0.0.1:" + server.getAddress().getPort();
    }

    /** Counts all calls from now on in this account, and returns it. */
    public Account open(Account next) {
        account = next;
        return next;
    }

    @Override
    public void close() {
        server.stop(0);
        threads.shutdownNow();
    }

    private void serve(HttpExchange exchange) throws IOException {
        try (exchange) {
            String request = new String(exchange.getRequestBody().readAllBytes(), UTF_8);
            Matcher allowed = MAX_TOKENS.matcher(request);
            long input = request.length() / 4;
            long output = allowed.find() ? Long.parseLong(allowed.group(1)) * 2 / 5 : 0;
            Api api = Api.at(exchange.getRequestURI().getPath());
            Answer answer = account.answer(api, input, output);
            LockSupport.parkNanos(LATENCY.toNanos());

            answer.headers().forEach(exchange.getResponseHeaders()::set);
            if (answer.status() != 200) {
                send(exchange, answer.status(), "application/json", ERROR);
            } else if (request.contains("\"stream\":true")) {
                send(exchange, 200, "text/event-stream", OPENAI_STREAM);
            } else {
                send(exchange, 200, "application/json", api.body(input, output));
            }
        }
    }

    private static void send(HttpExchange exchange, int status, String type, String body) throws IOException {
        byte[] bytes = body.getBytes(UTF_8);
        exchange.getResponseHeaders().set("Content-Type", type);
        exchange.sendResponseHeaders(status, bytes.length);
        exchange.getResponseBody().write(bytes);
    }
}
