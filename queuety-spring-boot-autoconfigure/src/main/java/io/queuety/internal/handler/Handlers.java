package io.queuety.internal.handler;

import java.util.List;
import java.util.Map;

/** What this process declares. It is known once all singletons exist, since handlers may depend on Queuety's beans. */
public interface Handlers {

    /** Returns the handlers by name. */
    Map<String, Handler> byName();

    /** Returns the named limits. None has a handler's name: such a one is in that handler's settings. */
    List<NamedLimit> limits();

    /** Returns the most threads that a queue may use, for those that have such a cap. */
    default Map<String, Integer> queueThreads() {
        return Map.of();
    }

    /** Runs an action once the handlers are known: at once, unless the application is still making its beans. */
    default void whenScanned(Runnable action) {
        action.run();
    }
}
