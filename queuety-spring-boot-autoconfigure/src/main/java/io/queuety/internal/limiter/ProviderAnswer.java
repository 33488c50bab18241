package io.queuety.internal.limiter;

import io.queuety.RetryAfterException;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The status and headers of a provider's answer. */
public record ProviderAnswer(int status, Function<String, @Nullable String> headers) {

    private static final Set<Integer> REFUSAL_IF_IT_SAYS_WHEN = Set.of(403, 503, 529);

    /** Returns the pause that it asks for, if it refuses the call for now. */
    Optional<RetryAfterException> refusal() {
        if (status != 429 && !REFUSAL_IF_IT_SAYS_WHEN.contains(status)) {
            return Optional.empty();
        }
        return Optional.of(RetryAfterException.fromHeaders(headers))
                .filter(refusal -> status == 429 || refusal.header().isPresent());
    }

    boolean failed() {
        return status >= 500;
    }
}
