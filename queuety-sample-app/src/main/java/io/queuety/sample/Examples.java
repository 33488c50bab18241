package io.queuety.sample;

import io.queuety.JobRequest;
import io.queuety.sample.SendEmail.Email;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Made-up jobs for each handler. */
final class Examples {

    static final List<String> HANDLERS = List.of("call_openai", "send_email", "count_primes", "ping", "fail_once");

    private static final List<String> TENANTS = List.of("acme", "globex", "initech");

    private Examples() {}

    /** About four windows' worth for each limit but the provider's, whose jobs come as an {@link Anthology}. */
    static List<JobRequest> burst() {
        return Stream.of(of("send_email", 30), of("count_primes", 6), of("ping", 4))
                .flatMap(List::stream)
                .toList();
    }

    static List<JobRequest> of(String handler, int count) {
        return IntStream.range(0, count).mapToObj(n -> example(handler, n)).toList();
    }

    private static JobRequest example(String handler, int n) {
        return switch (handler) {
            case "call_openai" ->
                new Prompt("Write a haiku about the number " + n + ".").toJob().key(TENANTS.get(n % TENANTS.size()));
            case "send_email" -> JobRequest.of(handler, new Email("user" + n + "@example.com", "Welcome", "Hello!"));
            case "count_primes" -> JobRequest.of(handler, 1_000_000 + 1_000 * n);
            case "ping" -> {
                Instant due = Instant.now().plusSeconds(1 + 4L * n);
                yield JobRequest.of(handler, due).runAt(due);
            }
            default -> JobRequest.of(handler, null);
        };
    }
}
