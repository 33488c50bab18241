package io.queuety.internal.limiter;

import io.queuety.internal.registry.LimitRegistry;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Warns once of each name that a caller waits under and nobody has defined. It limits nothing, and may be a typo. */
public final class UnknownNames {

    private static final Logger log = LoggerFactory.getLogger(UnknownNames.class);
    private static final int MOST_WARNINGS = 100;

    private final LimitRegistry registry;
    private final Set<String> warned = ConcurrentHashMap.newKeySet();

    public UnknownNames(LimitRegistry registry) {
        this.registry = registry;
    }

    void warnOf(List<String> names) {
        for (String name : names) {
            if (registry.last().undefined(List.of(name)).isPresent()
                    && warned.size() < MOST_WARNINGS
                    && warned.add(name)) {
                log.warn(
                        "A permit was asked of '{}', and no handler or limit has that name, so it limits nothing."
                                + " Correct the name, or define it under queuety.limits.",
                        name);
            }
        }
    }
}
