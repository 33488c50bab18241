package io.queuety.internal.handler;

import com.fasterxml.jackson.annotation.JsonProperty.Access;
import io.queuety.internal.handler.PayloadSlot.Parts;
import io.queuety.internal.limit.Bounds;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Comparator;
import java.util.HashSet;
import java.util.Map;
import java.util.PriorityQueue;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ClassUtils;
import org.springframework.util.NumberUtils;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.util.ClassUtil;

/** Checks the numbers, maps and collections of which only some change on their way to a type. */
final class ChangedValues {

    /** A map's keys may be data, with no end to them. */
    private static final int MOST_UNKNOWN_KEYS = 20;

    private static final Set<Class<?>> WHOLE_NUMBERS =
            Set.of(Byte.class, Short.class, Integer.class, Long.class, BigInteger.class);

    private ChangedValues() {}

    static Parts check(Class<?> sent, PayloadSlots target) {
        Class<?> read = ClassUtils.resolvePrimitiveIfNecessary(target.read().getRawClass());
        String subject = "A " + sent.getTypeName() + " in " + target.name();
        if (NumberUtils.STANDARD_NUMBER_TYPES.contains(sent) && sent != read) {
            return Parts.losing(
                    number -> losesDigits((Number) number, read),
                    subject + " loses digits when it is read as "
                            + target.read().toCanonical()
                            + ". Declare the type that is sent, or round the number first.");
        }
        if (isSorted(read) && ClassUtil.isJDKClass(read)) {
            return Parts.losing(
                    value -> comparator(value) != null
                            && !Comparator.naturalOrder().equals(comparator(value)),
                    subject + " loses its comparator. Declare a List, a Set or a Map, which keep the order.");
        }
        if (Map.class.isAssignableFrom(sent) && target.deserializer() instanceof BeanDeserializerBase bean) {
            return unknownKeys(bean, target);
        }
        return Parts.NONE;
    }

    private static boolean losesDigits(Number number, Class<?> read) {
        try {
            if (WHOLE_NUMBERS.contains(read)) {
                return decimal(number).stripTrailingZeros().scale() > 0;
            }
            return (read == Double.class || read == Float.class)
                    && decimal(number).compareTo(decimal(parse(number.toString(), read))) != 0;
        } catch (NumberFormatException notFinite) {
            return !(number instanceof Double || number instanceof Float);
        }
    }

    private static Number parse(String text, Class<?> read) {
        return NumberUtils.parseNumber(text, read.asSubclass(Number.class));
    }

    private static BigDecimal decimal(Number number) {
        return new BigDecimal(number.toString());
    }

    private static boolean isSorted(Class<?> type) {
        return Stream.of(SortedSet.class, SortedMap.class, PriorityQueue.class)
                .anyMatch(sorted -> sorted.isAssignableFrom(type));
    }

    private static @Nullable Comparator<?> comparator(Object value) {
        if (value instanceof SortedSet<?> set) {
            return set.comparator();
        }
        if (value instanceof SortedMap<?, ?> map) {
            return map.comparator();
        }
        return value instanceof PriorityQueue<?> queue ? queue.comparator() : null;
    }

    private static Parts unknownKeys(BeanDeserializerBase bean, PayloadSlots target) {
        if (bean.hasAnySetter()
                || bean.isCaseInsensitive()
                || bean.getObjectIdReader(target.reading()) != null
                || bean.getValueInstantiator().canCreateUsingDelegate()) {
            return Parts.NONE;
        }
        DeserializationContext reading = target.reading();
        Set<String> known = new HashSet<>(LostFields.ignored(target.read(), reading));
        for (BeanPropertyDefinition property :
                reading.introspectBeanDescription(target.read()).findProperties()) {
            if (isUnwrapped(property, reading)) {
                return Parts.NONE;
            }
            known.add(property.getName());
            property.findAliases().forEach(alias -> known.add(alias.getSimpleName()));
        }
        known.removeAll(OmittedValues.withAccess(Access.READ_ONLY, target.read(), reading));
        known.addAll(target.fields().keySet());
        String type = target.read().getRawClass().getName();
        Set<String> reported = ConcurrentHashMap.newKeySet();
        return (map, visitor) -> ((Map<?, ?>) map).forEach((key, value) -> {
            if (key instanceof String name
                    && value != null
                    && !known.contains(name)
                    && reported.size() < MOST_UNKNOWN_KEYS
                    && reported.add(name)) {
                visitor.loss("The key " + Bounds.quote(name) + " in " + target.name() + " is dropped, since " + type
                        + " reads no such field. Correct the key, add the field, or list it in @JsonIgnoreProperties.");
            }
        });
    }

    private static boolean isUnwrapped(BeanPropertyDefinition property, DeserializationContext reading) {
        return property.getPrimaryMember() != null
                && reading.getAnnotationIntrospector()
                                .findUnwrappingNameTransformer(reading.getConfig(), property.getPrimaryMember())
                        != null;
    }
}
