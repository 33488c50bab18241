package io.queuety.internal.handler;

import io.queuety.internal.handler.PayloadSlot.Parts;
import io.queuety.internal.handler.PayloadSlot.Plan;
import java.io.Writer;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Collection;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.springframework.util.ClassUtils;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.deser.AbstractDeserializer;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.ser.bean.BeanSerializerBase;

/** Asks Jackson how it writes a class and reads a place, and says what is lost between the two. It quotes no value. */
final class PayloadPlanner {

    private static final Set<Class<?>> JSON_SCALARS = Set.of(String.class, Boolean.class, Integer.class, Double.class);

    private record Pair(Class<?> sent, JavaType read) {}

    private final JsonMapper mapper;

    // Shared between places, or a recursive type would get new places at every level.
    private final Map<Pair, Parts> beans = new ConcurrentHashMap<>();

    PayloadPlanner(JsonMapper mapper) {
        this.mapper = mapper;
    }

    Plan plan(Class<?> sent, PayloadSlot slot, Consumer<String> losses) {
        try (JsonGenerator generator = mapper.createGenerator(Writer.nullWriter());
                JsonParser parser = mapper.createParser("")) {
            return plan(
                    sent, slot, losses, (SerializationContext) generator.objectWriteContext(), (DeserializationContext)
                            parser.objectReadContext());
        } catch (JacksonException | IllegalArgumentException e) {
            // Jackson was shown only types, so its message holds no value.
            losses.accept("A " + sent.getTypeName() + " in " + slot.name() + " cannot be read as "
                    + slot.type().toCanonical() + ": "
                    + (e instanceof JacksonException jackson ? jackson.getOriginalMessage() : e.getMessage())
                    + ". Change or annotate that type.");
            return new Plan(false, Parts.NONE);
        }
    }

    private Plan plan(
            Class<?> sent,
            PayloadSlot slot,
            Consumer<String> losses,
            SerializationContext writing,
            DeserializationContext reading) {
        JavaType declared = slot.type();
        boolean readsTypeId = declared.getTypeHandler() != null || reading.findTypeDeserializer(declared) != null;
        JavaType read = readsTypeId && declared.isTypeOrSuperTypeOf(sent)
                ? reading.constructSpecializedType(declared, sent)
                : declared;
        boolean plain = sent == ZonedDateTime.class
                ? !read.hasRawClass(sent)
                : !readsTypeId && writing.findTypeSerializer(mapper.constructType(sent)) != null;
        ValueDeserializer<?> deserializer = reading.findContextualValueDeserializer(read, null);
        if (!readsTypeId) {
            lossOfClass(sent, slot, deserializer).ifPresent(losses);
        }
        ValueSerializer<?> serializer = writing.findValueSerializer(sent);
        while (serializer.getDelegatee() != null && serializer.handledType() == sent) {
            serializer = serializer.getDelegatee();
        }
        PayloadSlots slots = new PayloadSlots(read, slot.name(), deserializer, reading);
        if (serializer instanceof BeanSerializerBase bean) {
            return new Plan(plain, beans.computeIfAbsent(new Pair(sent, read), pair -> {
                new LostFields(sent, bean, slots, writing, reading).report(losses);
                return new OmittedValues(sent, slots, writing, mapper).checks().and(slots.ofBean(bean));
            }));
        }
        if (JsonNode.class.isAssignableFrom(sent) && !read.isTypeOrSuperTypeOf(sent) && !readsTypeId) {
            // A tree loses what the same maps, lists and numbers would.
            return new Plan(
                    plain, (tree, visitor) -> visitor.value(mapper.treeToValue((JsonNode) tree, Object.class), slot));
        }
        Parts parts = slots.ofContainer(sent);
        return new Plan(
                plain, readsTypeId ? parts : ChangedValues.check(sent, slots).and(parts));
    }

    private static Optional<String> lossOfClass(Class<?> sent, PayloadSlot slot, ValueDeserializer<?> deserializer) {
        JavaType read = slot.type();
        String subject = "A " + sent.getTypeName() + " in " + slot.name();
        if (deserializer instanceof AbstractDeserializer) {
            return Optional.of(
                    subject + " cannot be read as " + read.getRawClass().getName()
                            + ", which is abstract. Give that type @JsonTypeInfo, or declare a concrete one.");
        }
        boolean untyped = read.isJavaLangObject() || read.hasRawClass(Number.class);
        boolean container = Map.class.isAssignableFrom(sent) || Collection.class.isAssignableFrom(sent);
        if (untyped && !container && !JSON_SCALARS.contains(sent)) {
            return Optional.of(subject + " is read as " + read.getRawClass().getSimpleName() + ", so it arrives as a"
                    + " map, a list, a string or the nearest kind of number. Declare its type.");
        }
        if (Calendar.class.isAssignableFrom(sent) && read.isTypeOrSubTypeOf(Calendar.class)) {
            return Optional.of(subject + " loses its time zone. Use a ZonedDateTime.");
        }
        if (sent.getName().equals("java.sql.Timestamp")) {
            return Optional.of(subject + " is cut to milliseconds. Use an Instant.");
        }
        return Optional.empty();
    }

    /** Tries one key, since Jackson writes a key of any class, by its {@code toString()}, and reads few. */
    Plan planKey(Object key, PayloadSlot slot, Consumer<String> losses) {
        if (ClassUtils.isAssignableValue(slot.type().getRawClass(), key) && !comesBack(key, slot.type())) {
            losses.accept("A " + key.getClass().getTypeName() + " that is a map's key in " + slot.name()
                    + " cannot be read back from its text. Declare the keys as strings, numbers or an enum, or give"
                    + " their class @JsonKey and @JsonCreator.");
        }
        return new Plan(key instanceof ZonedDateTime && !slot.type().hasRawClass(ZonedDateTime.class), Parts.NONE);
    }

    private boolean comesBack(Object key, JavaType type) {
        JavaType map = mapper.getTypeFactory().constructMapType(Map.class, type, mapper.constructType(Boolean.class));
        try {
            return mapper.<Map<?, ?>>readValue(mapper.writeValueAsString(Map.of(key, true)), map)
                    .containsKey(key);
        } catch (JacksonException e) {
            return false;
        }
    }
}
