package io.queuety.internal.handler;

import io.queuety.internal.handler.PayloadSlot.Parts;
import java.util.Arrays;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanUtils;
import tools.jackson.databind.AnnotationIntrospector;
import tools.jackson.databind.DeserializationContext;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ValueDeserializer;
import tools.jackson.databind.deser.SettableBeanProperty;
import tools.jackson.databind.deser.bean.BeanDeserializerBase;
import tools.jackson.databind.ser.BeanPropertyWriter;
import tools.jackson.databind.ser.bean.BeanSerializerBase;

/**
 * Finds the places that the parts of a value are read into.
 *
 * @param read what the value is read as
 * @param name the value's own place, for a message
 */
record PayloadSlots(JavaType read, String name, ValueDeserializer<?> deserializer, DeserializationContext reading) {

    Parts ofBean(BeanSerializerBase bean) {
        Map<String, PayloadSlot> fields = fields();
        PayloadSlot others = contents();
        Map<BeanPropertyWriter, PayloadSlot> parts = new LinkedHashMap<>();
        bean.properties().forEachRemaining(property -> {
            PayloadSlot slot = fields.getOrDefault(property.getName(), others);
            if (property instanceof BeanPropertyWriter writer && slot != null && !needsNoCheck(writer, slot)) {
                parts.put(writer, slot);
            }
        });
        return (value, visitor) -> {
            for (Map.Entry<BeanPropertyWriter, PayloadSlot> part : parts.entrySet()) {
                visitor.value(part.getKey().get(value), part.getValue());
            }
        };
    }

    private boolean needsNoCheck(BeanPropertyWriter writer, PayloadSlot slot) {
        JavaType sent = writer.getType();
        boolean simple = sent.isFinal() && BeanUtils.isSimpleValueType(sent.getRawClass());
        return (simple && sent.equals(slot.type()))
                || annotations().findSerializer(reading.getConfig(), writer.getMember()) != null;
    }

    /** Leaves an iterator or a stream alone, since it can be read only once. */
    Parts ofContainer(Class<?> sent) {
        PayloadSlot contents = contents();
        if (Map.class.isAssignableFrom(sent)) {
            return ofMap(fields(), keys(), contents);
        }
        if (sent == Optional.class) {
            PayloadSlot slot = new PayloadSlot(read.isReferenceType() ? contentType() : read, name);
            return (value, visitor) -> visitor.value(((Optional<?>) value).orElse(null), slot);
        }
        if (contents == null || !(Collection.class.isAssignableFrom(sent) || Object[].class.isAssignableFrom(sent))) {
            return Parts.NONE;
        }
        return (value, visitor) -> {
            for (Object element : value instanceof Object[] array ? Arrays.asList(array) : (Collection<?>) value) {
                visitor.value(element, contents);
            }
        };
    }

    private static Parts ofMap(
            Map<String, PayloadSlot> fields, @Nullable PayloadSlot keys, @Nullable PayloadSlot others) {
        return (value, visitor) -> {
            for (Map.Entry<?, ?> entry : ((Map<?, ?>) value).entrySet()) {
                PayloadSlot slot = entry.getKey() instanceof String key ? fields.getOrDefault(key, others) : others;
                if (keys != null) {
                    visitor.key(entry.getKey(), keys);
                }
                if (slot != null) {
                    visitor.value(entry.getValue(), slot);
                }
            }
        };
    }

    /** Returns the place for each property that is read, if the value is read as a bean. */
    Map<String, PayloadSlot> fields() {
        Map<String, PayloadSlot> fields = new HashMap<>();
        if (deserializer instanceof BeanDeserializerBase bean) {
            bean.properties().forEachRemaining(property -> fields.put(property.getName(), field(property)));
            bean.creatorProperties().forEachRemaining(property -> fields.put(property.getName(), field(property)));
        }
        return fields;
    }

    private PayloadSlot field(SettableBeanProperty property) {
        boolean ownCode = property.getMember() != null
                && (annotations().findDeserializer(reading.getConfig(), property.getMember()) != null
                        || annotations().findDeserializationConverter(reading.getConfig(), property.getMember())
                                != null);
        return new PayloadSlot(
                ownCode ? anyJson() : property.getType(), read.getRawClass().getName() + "." + property.getName());
    }

    private @Nullable PayloadSlot keys() {
        if (read.isJavaLangObject()) {
            return new PayloadSlot(read, name);
        }
        return read.isMapLikeType() && read.getKeyType().getValueHandler() == null
                ? new PayloadSlot(read.getKeyType(), name)
                : null;
    }

    /** Returns the place of all parts, unless each has its own field, or an id decides what they are read as. */
    private @Nullable PayloadSlot contents() {
        if (read.isContainerType()) {
            return new PayloadSlot(contentType(), name);
        }
        if (read.isJavaLangObject()) {
            return new PayloadSlot(read, name);
        }
        boolean ownCode = !deserializer.getClass().getName().startsWith(JsonNode.class.getPackageName());
        return ownCode || read.isTypeOrSubTypeOf(JsonNode.class) ? new PayloadSlot(anyJson(), name) : null;
    }

    private JavaType contentType() {
        return read.getContentType().getValueHandler() == null ? read.getContentType() : anyJson();
    }

    // What the application's own code reads is not judged, and gets no id that it may not expect.
    private JavaType anyJson() {
        return reading.constructType(JsonNode.class);
    }

    private AnnotationIntrospector annotations() {
        return reading.getAnnotationIntrospector();
    }
}
