package io.queuety.internal.handler;

import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreType;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.util.ReflectionUtils;
import tools.jackson.databind.BeanDescription;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.introspect.BeanPropertyDefinition;
import tools.jackson.databind.ser.bean.BeanSerializerBase;
import tools.jackson.databind.util.ClassUtil;

/** Finds the fields of a bean that are not written, or not read, though no annotation or modifier asks for that. */
record LostFields(
        Class<?> sent,
        BeanSerializerBase serializer,
        PayloadSlots target,
        SerializationContext writing,
        DeserializationContext reading) {

    void report(Consumer<String> losses) {
        BeanDescription bean = writing.introspectBeanDescription(writing.constructType(sent));
        List<BeanPropertyDefinition> written = written(bean);
        Set<String> unwritten = new TreeSet<>();
        Set<String> unread = new TreeSet<>();
        Set<String> ignored = ignored(reading.constructType(sent), reading);
        List<Field> fields = fields(sent);
        for (Field field : fields) {
            List<BeanPropertyDefinition> own =
                    written.stream().filter(property -> holds(field, property)).toList();
            if (own.isEmpty()) {
                if (!ignored.contains(field.getName())
                        && !isLeftOutOnPurpose(field, bean)
                        && !hasOtherName(field, fields, written)) {
                    unwritten.add(field.getName());
                }
            } else if (own.stream().noneMatch(this::isRead)) {
                unread.add(field.getName());
            }
        }
        if (!unwritten.isEmpty()) {
            losses.accept("These fields of " + sent.getName() + " are not stored: " + String.join(", ", unwritten)
                    + ". Give each a getter or @JsonProperty, or make it transient if no handler needs it.");
        }
        if (!unread.isEmpty()) {
            losses.accept("These fields of " + sent.getName() + " are dropped when it is read as "
                    + target.read().getRawClass().getName() + ": " + String.join(", ", unread)
                    + ". Declare a type that can set them, or give the common supertype @JsonTypeInfo.");
        }
    }

    private List<BeanPropertyDefinition> written(BeanDescription bean) {
        Set<String> names = new HashSet<>();
        serializer.properties().forEachRemaining(property -> names.add(property.getName()));
        return bean.findProperties().stream()
                .filter(property -> names.contains(property.getName()))
                .toList();
    }

    static List<Field> fields(Class<?> sent) {
        List<Field> fields = new ArrayList<>();
        ReflectionUtils.doWithFields(
                sent,
                fields::add,
                field -> (field.getModifiers() & (Modifier.STATIC | Modifier.TRANSIENT)) == 0
                        // Compilers and proxies put a dollar sign in the names of theirs.
                        && !field.getName().contains("$")
                        && !ClassUtil.isJDKClass(field.getDeclaringClass()));
        return fields;
    }

    static boolean holds(Field field, BeanPropertyDefinition property) {
        return field.getName().equalsIgnoreCase(property.getInternalName())
                || (property.hasField() && field.equals(property.getField().getAnnotated()));
    }

    /** Returns whether the field may be behind a property of another name, as {@code isActive} is behind {@code active}. */
    private boolean hasOtherName(Field field, List<Field> fields, List<BeanPropertyDefinition> written) {
        return written.stream()
                .filter(property -> fields.stream().noneMatch(other -> holds(other, property)))
                .anyMatch(
                        property -> property.getRawPrimaryType().isAssignableFrom(field.getType()) && isRead(property));
    }

    private boolean isLeftOutOnPurpose(Field field, BeanDescription bean) {
        return Stream.of(field.getAnnotations())
                        .anyMatch(annotation ->
                                annotation.annotationType().getPackageName().equals(JsonIgnore.class.getPackageName()))
                || field.getType().isAnnotationPresent(JsonIgnoreType.class)
                || bean.findProperties().stream()
                        .anyMatch(property -> holds(field, property) && property.findReferenceType() != null)
                || (bean.findAnyGetter() != null && Map.class.isAssignableFrom(field.getType()))
                || !isIncluded(field.getName(), bean);
    }

    private boolean isIncluded(String name, BeanDescription bean) {
        var inclusions = writing.getConfig().getDefaultPropertyInclusions(sent, bean.getClassInfo());
        return inclusions == null
                || inclusions.getIncluded() == null
                || inclusions.getIncluded().contains(name);
    }

    private boolean isRead(BeanPropertyDefinition property) {
        if (!(target.deserializer() instanceof BeanDeserializerBase bean) || bean.hasAnySetter()) {
            return true;
        }
        String name = property.getName();
        // A delegating creator gets the whole object, and the deserializer does not list an unwrapped property.
        return bean.getValueInstantiator().canCreateUsingDelegate()
                || target.fields().containsKey(name)
                || ignored(target.read(), reading).contains(name)
                || reading.introspectBeanDescription(target.read()).findProperties().stream()
                        .filter(BeanPropertyDefinition::couldDeserialize)
                        .anyMatch(read -> read.getName().equals(name)
                                || read.findAliases().contains(property.getFullName()));
    }

    static Set<String> ignored(JavaType type, DeserializationContext reading) {
        BeanDescription bean = reading.introspectBeanDescription(type);
        bean.findProperties(); // collects the ignored names
        Set<String> names = new HashSet<>(bean.getIgnoredPropertyNames());
        var ignorals = reading.getConfig().getDefaultPropertyIgnorals(type.getRawClass(), bean.getClassInfo());
        if (ignorals != null) {
            names.addAll(ignorals.getIgnored());
        }
        return names;
    }
}
