package io.queuety.internal.handler;

import io.queuety.internal.limit.Bounds;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;

/**
 * Compares payloads with the types that their handlers read, and warns once of each loss. A class is examined once for
 * each place, so a later payload costs a look-up for each of its parts that is not a simple field.
 */
final class PayloadCheck {

    private static final Logger log = LoggerFactory.getLogger(PayloadCheck.class);

    private final JsonMapper mapper;
    private final PayloadPlanner planner;
    private final Map<String, PayloadSlot> roots = new ConcurrentHashMap<>();
    private final Set<String> reported = ConcurrentHashMap.newKeySet();

    PayloadCheck(JsonMapper mapper, PayloadPlanner planner) {
        this.mapper = mapper;
        this.planner = planner;
    }

    /** Returns the payload's {@link PlainValues}. It never refuses a payload. */
    Set<Object> check(Handler handler, Object payload) {
        if (handler.payloadType() == Void.class) {
            return Set.of();
        }
        Walk walk = new Walk(handler.name());
        try {
            walk.value(
                    payload,
                    roots.computeIfAbsent(
                            handler.name(),
                            name -> new PayloadSlot(mapper.constructType(handler.payloadType()), "the payload")));
        } catch (Exception e) {
            // Writing the payload reports a getter that throws. Its message may quote the payload.
            log.debug("A payload for '{}' was not checked to its end: {}", handler.name(), e.getClass());
        }
        return walk.plain;
    }

    private final class Walk implements PayloadSlot.Visitor {

        private final String handler;
        private final Set<Object> plain = Collections.newSetFromMap(new IdentityHashMap<>(2));
        private int depth;
        private int values;

        Walk(String handler) {
            this.handler = handler;
        }

        @Override
        public void value(@Nullable Object value, PayloadSlot slot) throws Exception {
            if (++values > Bounds.PAYLOAD_BYTES || depth > Bounds.PAYLOAD_DEPTH) {
                throw new IllegalStateException("The payload has a cycle, or is too large to be written");
            }
            if (value != null) {
                PayloadSlot.Plan plan =
                        slot.plans().computeIfAbsent(value.getClass(), sent -> planner.plan(sent, slot, this::loss));
                note(value, plan);
                depth++;
                plan.parts().visit(value, this);
                depth--;
            }
        }

        @Override
        public void key(@Nullable Object key, PayloadSlot slot) {
            if (key != null) {
                note(key, slot.plans().computeIfAbsent(key.getClass(), sent -> planner.planKey(key, slot, this::loss)));
            }
        }

        private void note(Object value, PayloadSlot.Plan plan) {
            if (plan.plain()) {
                plain.add(value);
            }
        }

        @Override
        public void loss(String loss) {
            if (reported.add(loss)) {
                log.warn("The handler '{}' will not get all that was sent. {}", handler, loss);
            }
        }
    }
}
