package io.queuety.http;

import static java.util.Objects.requireNonNull;

import io.queuety.PermitRefusedException;
import io.queuety.PermitRequest;
import io.queuety.QueuetyRateLimiter;
import io.queuety.internal.limiter.ProviderAnswer;
import io.queuety.internal.limiter.ProviderCall;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.Optional;
import okhttp3.Call;
import okhttp3.Interceptor;
import okhttp3.Response;
import okio.AsyncTimeout;
import org.springframework.dao.DataAccessException;

/**
 * Holds every call of an OkHttp client to some limits, as the {@linkplain io.queuety.http package} describes. The official
 * OpenAI client and Spring AI take it. Anthropic's own client does not, and needs a {@link QueuetyCallLimiter}.
 */
public final class QueuetyOkHttpInterceptor implements Interceptor {

    private final QueuetyRateLimiter limiter;
    private final PermitRequest request;

    /** Takes the names of one to 8 limits or handlers. */
    public QueuetyOkHttpInterceptor(QueuetyRateLimiter limiter, String... limits) {
        this.limiter = requireNonNull(limiter, "limiter");
        this.request = ProviderCall.request(limits);
    }

    /**
     * Waits for room, and makes the call. The wait uses none of the client's time-out.
     *
     * @throws IOException with a {@link PermitRefusedException} as its cause if no room comes in time, since OkHttp
     *     allows an interceptor no other kind
     */
    @Override
    public Response intercept(Interceptor.Chain chain) throws IOException {
        ProviderCall call = awaitRoom(chain.call());
        Optional<ProviderAnswer> answer = Optional.empty();
        try {
            Response response = chain.proceed(chain.request());
            answer = Optional.of(new ProviderAnswer(response.code(), response::header));
            return response;
        } finally {
            call.end(answer);
        }
    }

    /** The call's time-out starts again afterwards. One as short as the window would else end each call that has waited. */
    private ProviderCall awaitRoom(Call call) throws IOException {
        Optional<AsyncTimeout> stopped = Optional.empty();
        if (call.timeout() instanceof AsyncTimeout timeout) {
            if (timeout.exit()) {
                throw new InterruptedIOException("timeout");
            }
            stopped = Optional.of(timeout);
        }
        try {
            return ProviderCall.begin(limiter, request);
        } catch (PermitRefusedException | DataAccessException e) {
            throw new IOException(e.getMessage(), e);
        } finally {
            stopped.ifPresent(AsyncTimeout::enter);
        }
    }
}
