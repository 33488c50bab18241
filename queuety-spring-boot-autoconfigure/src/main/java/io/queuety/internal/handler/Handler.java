package io.queuety.internal.handler;

import io.queuety.JobContext;
import java.lang.reflect.Type;
import org.jspecify.annotations.Nullable;

/**
 * One handler of this process.
 *
 * @param payloadType what its payload is read into; {@code Void} if it takes none
 */
public record Handler(HandlerSettings settings, Type payloadType, Invoker invoker) {

    /** Calls the user's code, through its proxy, and throws what that throws. */
    @FunctionalInterface
    public interface Invoker {
        void invoke(@Nullable Object payload, JobContext job) throws Throwable;
    }
}
