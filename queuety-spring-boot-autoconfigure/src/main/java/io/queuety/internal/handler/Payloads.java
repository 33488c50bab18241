package io.queuety.internal.handler;

import io.queuety.NonRetryableException;
import io.queuety.internal.limit.Bounds;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Type;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JacksonException;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.json.JsonMapper;

/**
 * Writes and reads payloads. The mapper is Queuety's own, since stored jobs must stay readable when the host changes
 * how its web API looks, and when a deploy adds or drops a field.
 */
public final class Payloads {

    private final JsonMapper mapper;
    private final Map<Type, ObjectReader> readers = new ConcurrentHashMap<>();

    /** Takes the host's modules, which know its types. */
    public Payloads(List<JacksonModule> modules) {
        JsonFactory factory = JsonFactory.builder()
                .streamWriteConstraints(StreamWriteConstraints.builder()
                        .maxNestingDepth(Bounds.PAYLOAD_DEPTH)
                        .build())
                // Jackson would refuse to read a long name or number that it has written.
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNameLength(Bounds.PAYLOAD_BYTES)
                        .maxNumberLength(Bounds.PAYLOAD_BYTES)
                        .build())
                .enable(StreamReadFeature.USE_FAST_BIG_NUMBER_PARSER)
                .build();
        this.mapper = JsonMapper.builder(factory)
                .findAndAddModules()
                .addModules(modules)
                // An object without visible properties would be stored as {}, and its data lost.
                .enable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
                .disable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
                .build();
    }

    /** Returns a payload's JSON in UTF-8. It stops at the size limit, so a huge payload costs no memory. */
    public byte[] write(String handler, @Nullable Object payload) {
        Bounded json = new Bounded();
        try {
            mapper.writeValue(json, payload);
            return json.toByteArray();
        } catch (RuntimeException e) {
            String subject = "The payload for the handler '" + handler + "', a "
                    + (payload == null ? null : payload.getClass().getName()) + ", ";
            if (json.overflowed) {
                throw new IllegalArgumentException(subject
                        + "is larger than the limit of 1 MiB of JSON. Store the data elsewhere, and dispatch its id.");
            }
            throw new IllegalArgumentException(
                    subject + "cannot be written as JSON: "
                            + (e instanceof JacksonException jackson ? jackson.getOriginalMessage() : e)
                            + ". Use a record or bean without cycles, nested at most " + Bounds.PAYLOAD_DEPTH
                            + " deep.",
                    e);
        }
    }

    /** Reads a payload, or throws an error that quotes none of it. */
    public @Nullable Object read(String json, Type type) {
        if (type == Void.class) {
            return null;
        }
        try {
            return readers.computeIfAbsent(type, known -> mapper.readerFor(mapper.constructType(known)))
                    .readValue(json);
        } catch (JacksonException e) {
            // Jackson's message, and a path through a map, hold parts of the payload.
            String path = e.getPath().stream()
                    .map(step ->
                            step.from() instanceof Map || step.getPropertyName() == null ? "*" : step.getPropertyName())
                    .collect(Collectors.joining("."));
            throw new NonRetryableException("The payload cannot be read as " + type.getTypeName() + " ("
                    + e.getClass().getSimpleName() + (path.isEmpty() ? "" : " at " + path)
                    + "). Make the handler's type fit the job's JSON, and retry the job.");
        }
    }

    private static final class Bounded extends ByteArrayOutputStream {

        private boolean overflowed;

        @Override
        public synchronized void write(byte[] bytes, int offset, int length) {
            overflowed |= count + length > Bounds.PAYLOAD_BYTES;
            if (overflowed) {
                throw new IllegalStateException("The payload is too large");
            }
            super.write(bytes, offset, length);
        }
    }
}
