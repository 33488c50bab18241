package io.queuety.internal.handler;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonInclude.Include;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonProperty.Access;
import io.queuety.internal.handler.PayloadSlot.Parts;
import java.lang.reflect.Field;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.ObjectUtils;
import org.springframework.util.ReflectionUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.core.JsonParser;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.introspect.AnnotatedClass;
import tools.jackson.databind.introspect.AnnotatedMember;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.util.ClassUtil;

/** Checks the fields of a bean whose annotations, as written for a web API, keep some values from the handler. */
record OmittedValues(Class<?> sent, PayloadSlots target, SerializationContext writing, JsonMapper mapper) {

    Parts checks() {
        JavaType type = writing.constructType(sent);
        BeanDescription bean = writing.introspectBeanDescription(type);
        Set<String> oneWay = withAccess(Access.WRITE_ONLY, type, target.reading());
        oneWay.addAll(withAccess(Access.READ_ONLY, target.read(), target.reading()));
        Supplier<Optional<Object>> blank = SingletonSupplier.of(this::readWithoutFields)::obtain;
        Parts checks = Parts.NONE;
        for (Field field : LostFields.fields(sent)) {
            String subject = "The field " + sent.getName() + "." + field.getName();
            Predicate<@Nullable Object> omitted = omission(field, bean);
            if (oneWay.contains(field.getName()) && field.trySetAccessible()) {
                checks = checks.and(Parts.losing(
                        value -> !isUnset(field, ReflectionUtils.getField(field, value)),
                        subject + " has a value that is dropped, since its @JsonProperty is READ_ONLY or WRITE_ONLY."
                                + " Dispatch a type without that access, or leave the field unset."));
            } else if (omitted != null && field.trySetAccessible()) {
                checks = checks.and(Parts.losing(
                        value -> arrivesChanged(field, ReflectionUtils.getField(field, value), omitted, blank),
                        subject + " is left out by @JsonInclude, and arrives with its default value instead."
                                + " Give the field @JsonInclude(ALWAYS)."));
            }
        }
        return checks;
    }

    /** Returns the names of a type's fields that have this access, on themselves or on an accessor. */
    static Set<String> withAccess(Access access, JavaType type, DeserializationContext reading) {
        Set<String> names = new HashSet<>();
        AnnotatedClass members = reading.introspectBeanDescription(type).getClassInfo();
        for (AnnotatedMember field : members.fields()) {
            if (hasAccess(field, access)) {
                names.add(field.getName());
            }
        }
        for (AnnotatedMember method : members.memberMethods()) {
            if (hasAccess(method, access)) {
                names.add(StringUtils.uncapitalize(method.getName().replaceFirst("^(get|is|set)(?=[A-Z])", "")));
            }
        }
        return names;
    }

    private static boolean hasAccess(AnnotatedMember member, Access access) {
        JsonProperty annotation = member.getAnnotation(JsonProperty.class);
        return annotation != null && annotation.access() == access;
    }

    /** Returns which of a field's values are not written, or null if all are. */
    private @Nullable Predicate<@Nullable Object> omission(Field field, BeanDescription bean) {
        BeanPropertyDefinition property = bean.findProperties().stream()
                .filter(candidate -> LostFields.holds(field, candidate))
                .findFirst()
                .orElse(null);
        if (property == null) {
            return null;
        }
        JsonInclude.Value own = property.findInclusion();
        Include include = bean.findPropertyInclusion(writing.getDefaultPropertyInclusion(sent))
                .withOverrides(own)
                .getValueInclusion();
        return switch (include) {
            case NON_NULL -> Objects::isNull;
            case NON_ABSENT -> value -> value == null || Optional.empty().equals(value);
            case NON_EMPTY -> ObjectUtils::isEmpty;
            // On a class that has a default constructor, it leaves out just what that constructor sets.
            case NON_DEFAULT ->
                own.getValueInclusion() == include || bean.findDefaultConstructor() == null
                        ? value -> ObjectUtils.isEmpty(value) || isUnset(field, value)
                        : null;
            default -> null;
        };
    }

    private static boolean arrivesChanged(
            Field field,
            @Nullable Object value,
            Predicate<@Nullable Object> omitted,
            Supplier<Optional<Object>> blank) {
        return omitted.test(value)
                && blank.get()
                        .filter(field.getDeclaringClass()::isInstance)
                        .filter(read -> !Objects.deepEquals(value, ReflectionUtils.getField(field, read)))
                        .isPresent();
    }

    private Optional<Object> readWithoutFields() {
        try (JsonParser parser = mapper.createParser("{}")) {
            // The type's own deserializer, unlike the mapper, asks for no type id.
            parser.nextToken();
            return Optional.ofNullable(
                    target.deserializer().deserialize(parser, (DeserializationContext) parser.objectReadContext()));
        } catch (RuntimeException e) {
            return Optional.empty();
        }
    }

    private static boolean isUnset(Field field, @Nullable Object value) {
        return value == null
                || (field.getType().isPrimitive() && value.equals(ClassUtil.defaultValue(field.getType())));
    }
}
