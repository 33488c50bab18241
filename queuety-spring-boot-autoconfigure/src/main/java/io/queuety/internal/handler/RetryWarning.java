package io.queuety.internal.handler;

import static io.queuety.internal.limit.Bounds.quote;

import java.lang.reflect.AnnotatedElement;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.support.AopUtils;
import org.springframework.core.annotation.MergedAnnotations;
import org.springframework.core.annotation.MergedAnnotations.SearchStrategy;

/** Warns of a handler that Spring calls several times in one run, which a rate limit counts once. */
final class RetryWarning {

    private static final Logger log = LoggerFactory.getLogger(RetryWarning.class);

    private static final List<String> RETRYABLE = List.of(
            "org.springframework.resilience.annotation.Retryable", "org.springframework.retry.annotation.Retryable");

    private RetryWarning() {}

    static void check(AnnotatedHandler annotated, Handler handler, List<NamedLimit> limits) {
        if (hasRateLimit(handler.settings(), limits) && isRetryable(annotated)) {
            log.warn(
                    "The handler {} has a rate limit and @Retryable. The limit counts a run once, however often Spring"
                            + " calls the method in it, so the calls can exceed the limit. Remove @Retryable from {},"
                            + " and set the handler's maxAttempts and backoff.",
                    quote(handler.name()),
                    annotated.place());
        }
    }

    private static boolean hasRateLimit(HandlerSettings settings, List<NamedLimit> limits) {
        return settings.rateLimit() != null
                || limits.stream()
                        .anyMatch(limit ->
                                limit.rate() != null && settings.limits().contains(limit.name()));
    }

    private static boolean isRetryable(AnnotatedHandler annotated) {
        return Stream.<AnnotatedElement>of(
                        AopUtils.getMostSpecificMethod(annotated.method(), annotated.beanClass()),
                        annotated.beanClass())
                .map(element -> MergedAnnotations.from(element, SearchStrategy.TYPE_HIERARCHY))
                .anyMatch(annotations -> RETRYABLE.stream().anyMatch(annotations::isPresent));
    }
}
