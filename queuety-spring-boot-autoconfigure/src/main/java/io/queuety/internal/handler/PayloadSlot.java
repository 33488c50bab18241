package io.queuety.internal.handler;

import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JavaType;

/**
 * A place in a handler's payload type: the payload itself, a field, or a container's keys or contents.
 *
 * @param type what a value in this place is read as
 * @param name the place, for a message
 * @param plans what is known of each class that has been sent to this place
 */
record PayloadSlot(JavaType type, String name, Map<Class<?>, Plan> plans) {

    PayloadSlot(JavaType type, String name) {
        this(type, name, new ConcurrentHashMap<>());
    }

    /**
     * What is left to do for each value of one class in one place.
     *
     * @param plain whether the value has a type id or zone id that this place does not read
     */
    record Plan(boolean plain, Parts parts) {}

    /** Shows a visitor the parts of a value whose class can change from one payload to the next, with their places. */
    @FunctionalInterface
    interface Parts {

        Parts NONE = (value, visitor) -> {};

        void visit(Object value, Visitor visitor) throws Exception;

        /** Returns a step that reports a loss for the values that have it. */
        static Parts losing(Predicate<Object> isLost, String loss) {
            return (value, visitor) -> {
                if (isLost.test(value)) {
                    visitor.loss(loss);
                }
            };
        }

        default Parts and(Parts next) {
            return (value, visitor) -> {
                visit(value, visitor);
                next.visit(value, visitor);
            };
        }
    }

    interface Visitor {

        void value(@Nullable Object value, PayloadSlot slot) throws Exception;

        void key(@Nullable Object key, PayloadSlot slot);

        void loss(String loss);
    }
}
