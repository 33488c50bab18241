package io.queuety.autoconfigure;

import io.queuety.internal.store.InvalidSettingsException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.annotation.Order;

/** Reports a bad handler, limit, property or data source as a problem and its cure, without a stack trace. */
// First, or Spring Boot's analyzers would report the cause, which does not name the handler.
@Order(Ordered.HIGHEST_PRECEDENCE)
final class InvalidSettingsFailureAnalyzer extends AbstractFailureAnalyzer<InvalidSettingsException> {

    @Override
    protected FailureAnalysis analyze(Throwable rootFailure, InvalidSettingsException cause) {
        return new FailureAnalysis(cause.problem(), cause.cure(), cause);
    }
}
