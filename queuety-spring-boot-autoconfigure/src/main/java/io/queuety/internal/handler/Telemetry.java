package io.queuety.internal.handler;

import static java.util.Objects.requireNonNull;

import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import io.queuety.internal.store.Claim;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Observes dispatches and runs, and carries the trace from one to the other. */
public final class Telemetry {

    private static final JsonMapper MAPPER = new JsonMapper();
    private static final int LONGEST_TRACE = 4_000;

    private final Supplier<ObservationRegistry> registry;
    private final Supplier<List<JobListener>> listeners;

    /** Takes suppliers, since both may depend on beans that depend on Queuety. */
    public Telemetry(Supplier<ObservationRegistry> registry, Supplier<List<JobListener>> listeners) {
        this.registry = registry;
        this.listeners = listeners;
    }

    /** Work that stores the trace's headers, if there are any. */
    public interface Traced<T> {
        T with(@Nullable String trace);
    }

    public List<JobListener> listeners() {
        return listeners.get();
    }

    public <T> T dispatch(String handler, Traced<T> work) {
        if (registry.get().isNoop()) {
            return work.with(null);
        }
        ObjectNode headers = MAPPER.createObjectNode();
        SenderContext<ObjectNode> context = new SenderContext<>((carrier, name, value) -> headers.put(name, value));
        context.setCarrier(headers);
        return requireNonNull(Observation.createNotStarted("queuety.dispatch", () -> context, registry.get())
                .contextualName(handler + " dispatch")
                .lowCardinalityKeyValue("handler", handler)
                .observe(() -> work.with(Optional.of(headers)
                        .filter(all -> !all.isEmpty())
                        .map(ObjectNode::toString)
                        .filter(text -> text.length() <= LONGEST_TRACE)
                        .orElse(null))));
    }

    /** Returns the started observation of a run, which continues its dispatch's trace. */
    public Observation run(Claim claim) {
        if (registry.get().isNoop()) {
            return Observation.NOOP;
        }
        ReceiverContext<JsonNode> context = new ReceiverContext<>(
                (carrier, name) -> carrier.has(name) ? carrier.path(name).asString() : null);
        context.setCarrier(claim.trace() == null ? MAPPER.createObjectNode() : MAPPER.readTree(claim.trace()));
        return Observation.createNotStarted("queuety.run", () -> context, registry.get())
                .contextualName(claim.handler() + " run")
                .lowCardinalityKeyValue("handler", claim.handler())
                .highCardinalityKeyValue("job", Long.toString(claim.id()))
                .highCardinalityKeyValue("attempt", Integer.toString(claim.attempt()))
                .start();
    }
}
