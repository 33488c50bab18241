package io.queuety.internal.handler;

import java.util.Set;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.SerializationContext;

/** The values of one payload whose handler reads no type id or zone id for them, so that none may be added. */
final class PlainValues {

    private PlainValues() {}

    static ObjectWriter addTo(ObjectWriter writer, Set<Object> values) {
        return values.isEmpty() ? writer : writer.withAttribute(PlainValues.class, values);
    }

    static boolean include(Object value, SerializationContext context) {
        return context.getAttribute(PlainValues.class) instanceof Set<?> values && values.contains(value);
    }
}
