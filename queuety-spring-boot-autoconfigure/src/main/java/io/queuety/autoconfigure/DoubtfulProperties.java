package io.queuety.autoconfigure;

import io.queuety.internal.handler.SettingText;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.core.env.ConfigurableEnvironment;

/** Warns of properties that stop nothing, but are unlikely to do what their author meant. */
final class DoubtfulProperties {

    private static final Logger log = LoggerFactory.getLogger(DoubtfulProperties.class);

    private DoubtfulProperties() {}

    static void warn(ConfigurableEnvironment environment) {
        for (GivenProperty property : GivenProperty.listed(environment, "spring.queuety")) {
            log.warn(
                    "The {} has no effect. Name it {}{}.",
                    property.describe(),
                    property.variable() ? "QUEUETY_" : "queuety.",
                    property.path());
        }
        Binder binder = Binder.get(environment);
        UnknownProperties.FIXED.stream()
                .filter(path -> path.matches(".*(retention|sleep|lease|backoff|timeout)"))
                .map("queuety."::concat)
                .forEach(name -> binder.bind(name, String.class)
                        .ifBound(text -> SettingText.warnOfMonths("property " + name, text.strip())));
    }
}
