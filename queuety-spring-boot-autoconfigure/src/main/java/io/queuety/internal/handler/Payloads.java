package io.queuety.internal.handler;

import io.queuety.NonRetryableException;
import io.queuety.internal.limit.Bounds;
import java.io.ByteArrayOutputStream;
import java.lang.reflect.Type;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.ObjectReader;
import tools.jackson.databind.json.JsonMapper;

/** Writes and reads payloads, so that a handler gets what was sent, or else the log says what it does not get. */
public final class Payloads {

    private static final Logger log = LoggerFactory.getLogger(Payloads.class);

    private static final int MOST_POSTPONED_CHECKS = 1_000;

    private record Dispatch(String handler, Class<?> payload) {}

    private final JsonMapper mapper;
    private final Supplier<JsonMapper> withoutFinalFields;
    private final Handlers handlers;
    private final PayloadCheck check;
    private final Map<Type, ObjectReader> readers = new ConcurrentHashMap<>();
    private final Set<Dispatch> postponed = ConcurrentHashMap.newKeySet();
    private final Set<Type> readInPart = ConcurrentHashMap.newKeySet();

    private Payloads(
            JsonMapper mapper, Supplier<JsonMapper> withoutFinalFields, Handlers handlers, PayloadCheck check) {
        this.mapper = mapper;
        this.withoutFinalFields = withoutFinalFields;
        this.handlers = handlers;
        this.check = check;
    }

    /** Takes the host's modules, which know its types. */
    public static Payloads of(List<JacksonModule> modules, Handlers handlers) {
        JsonMapper mapper = PayloadMappers.keepingAll(modules);
        return new Payloads(
                mapper,
                SingletonSupplier.of(() -> PayloadMappers.skippingFinalFields(modules))::obtain,
                handlers,
                new PayloadCheck(mapper, new PayloadPlanner(mapper)));
    }

    /** Returns a payload's JSON in UTF-8. It stops at the size limit, so a huge payload costs no memory. */
    public byte[] write(String handler, @Nullable Object payload) {
        Set<Object> plain = payload == null ? Set.of() : check(handler, payload);
        return write(() -> "payload for the handler '" + handler + "'", payload, plain);
    }

    /** Returns the JSON of a result or a step's value, under the same rules. */
    public String writeValue(String what, @Nullable Object value) {
        return new String(write(() -> what, value, Set.of()), StandardCharsets.UTF_8);
    }

    private byte[] write(Supplier<String> what, @Nullable Object payload, Set<Object> plain) {
        Bounded json = new Bounded();
        try {
            PlainValues.addTo(mapper.writer(), plain).writeValue(json, payload);
            return json.toByteArray();
        } catch (RuntimeException e) {
            String subject = "The " + what.get() + ", a "
                    + (payload == null ? null : payload.getClass().getName()) + ", ";
            if (json.overflowed) {
                throw new IllegalArgumentException(subject
                        + "is larger than the limit of 1 MiB of JSON. Store the data elsewhere, and pass its id.");
            }
            if (isLazyEntity(e)) {
                throw new IllegalArgumentException(
                        subject + "is or holds a lazy JPA entity or collection, which cannot be written as JSON."
                                + " Dispatch the entity's id, or a record of the values that the handler needs.",
                        e);
            }
            throw new IllegalArgumentException(
                    subject + "cannot be written as JSON: "
                            + (e instanceof JacksonException jackson ? jackson.getOriginalMessage() : e)
                            + ". Use a record or bean without cycles, nested at most " + Bounds.PAYLOAD_DEPTH
                            + " deep.",
                    e);
        }
    }

    private static boolean isLazyEntity(RuntimeException e) {
        return NestedExceptionUtils.getMostSpecificCause(e)
                        .getClass()
                        .getName()
                        .equals("org.hibernate.LazyInitializationException")
                || (e instanceof JacksonException jackson
                        && jackson.getPath().stream()
                                .anyMatch(step -> "hibernateLazyInitializer".equals(step.getPropertyName())));
    }

    private Set<Object> check(String name, Object payload) {
        Handler handler = handlers.byName().get(name);
        if (handler != null) {
            return check.check(handler, payload);
        }
        // A dispatch from @PostConstruct comes before the handlers are known.
        if (postponed.size() < MOST_POSTPONED_CHECKS && postponed.add(new Dispatch(name, payload.getClass()))) {
            handlers.whenScanned(() ->
                    Optional.ofNullable(handlers.byName().get(name)).ifPresent(found -> check.check(found, payload)));
        }
        return Set.of();
    }

    /** Reads a payload, or throws an error that quotes none of it. */
    public @Nullable Object read(String json, Type type) {
        return read("payload", json, type);
    }

    /** Reads a step's value, which is null if the step returned that. */
    @SuppressWarnings({"unchecked", "NullAway"})
    public <T> T readValue(String what, String json, ParameterizedTypeReference<T> type) {
        return (T) read(what, json, type.getType());
    }

    public <T> Optional<T> readResult(String json, ParameterizedTypeReference<T> type) {
        try {
            return Optional.ofNullable(readValue("result", json, type));
        } catch (NonRetryableException e) {
            throw new IllegalArgumentException(
                    "The result cannot be read as " + type.getType().getTypeName()
                            + ". Ask for the type that the handler has reported.",
                    e);
        }
    }

    private @Nullable Object read(String what, String json, Type type) {
        if (type == Void.class) {
            return null;
        }
        try {
            return readers.computeIfAbsent(type, known -> mapper.readerFor(mapper.constructType(known)))
                    .readValue(json);
        } catch (JacksonException e) {
            return readWithoutFinalFields(what, json, type, e);
        }
    }

    // A final field that Jackson cannot read, such as a Clock that the class sets itself, must not fail the job.
    private @Nullable Object readWithoutFinalFields(String what, String json, Type type, JacksonException failure) {
        try {
            Object payload = withoutFinalFields.get().readValue(json, mapper.constructType(type));
            if (readInPart.add(type)) {
                log.warn(
                        "A payload of type {} arrives without the final fields that only a getter shows, since one of"
                                + " them cannot be read ({}). Mark that one @JsonIgnore, or change its type.",
                        type.getTypeName(),
                        describe(failure));
            }
            return payload;
        } catch (JacksonException e) {
            throw new NonRetryableException("The " + what + " cannot be read as " + type.getTypeName() + " ("
                    + describe(e) + "). Make the handler's type fit the job's JSON, and retry the job.");
        }
    }

    // Jackson's message, and a path through a map, hold parts of the payload.
    private static String describe(JacksonException e) {
        String path = e.getPath().stream()
                .map(step ->
                        step.from() instanceof Map || step.getPropertyName() == null ? "*" : step.getPropertyName())
                .collect(Collectors.joining("."));
        return e.getClass().getSimpleName() + (path.isEmpty() ? "" : " at " + path);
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
