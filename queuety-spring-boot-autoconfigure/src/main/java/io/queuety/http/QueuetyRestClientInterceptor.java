package io.queuety.http;

import static java.util.Objects.requireNonNull;

import io.queuety.PermitRefusedException;
import io.queuety.PermitRequest;
import io.queuety.QueuetyRateLimiter;
import io.queuety.internal.limiter.ProviderAnswer;
import io.queuety.internal.limiter.ProviderCall;
import java.io.IOException;
import java.util.Optional;
import org.springframework.http.HttpRequest;
import org.springframework.http.client.ClientHttpRequestExecution;
import org.springframework.http.client.ClientHttpRequestInterceptor;
import org.springframework.http.client.ClientHttpResponse;

/**
 * Holds every call of a {@code RestClient} or {@code RestTemplate} to some limits, as the {@linkplain io.queuety.http
 * package} describes. Add it after any interceptor that retries.
 */
public final class QueuetyRestClientInterceptor implements ClientHttpRequestInterceptor {

    private final QueuetyRateLimiter limiter;
    private final PermitRequest permit;

    /** Takes the names of one to 8 limits or handlers. */
    public QueuetyRestClientInterceptor(QueuetyRateLimiter limiter, String... limits) {
        this.limiter = requireNonNull(limiter, "limiter");
        this.permit = ProviderCall.request(limits);
    }

    /**
     * Waits for room, and makes the call.
     *
     * @throws PermitRefusedException if no room comes in time
     */
    @Override
    public ClientHttpResponse intercept(HttpRequest request, byte[] body, ClientHttpRequestExecution execution)
            throws IOException {
        ProviderCall call = ProviderCall.begin(limiter, permit);
        Optional<ProviderAnswer> answer = Optional.empty();
        try {
            ClientHttpResponse response = execution.execute(request, body);
            answer = Optional.of(new ProviderAnswer(response.getStatusCode().value(), response.getHeaders()::getFirst));
            return response;
        } finally {
            call.end(answer);
        }
    }
}
