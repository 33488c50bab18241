package io.queuety.internal.handler;

import io.queuety.internal.limit.Bounds;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.StreamReadConstraints;
import tools.jackson.core.StreamReadFeature;
import tools.jackson.core.StreamWriteConstraints;
import tools.jackson.core.json.JsonFactory;
import tools.jackson.databind.AbstractTypeResolver;
import tools.jackson.databind.DeserializationConfig;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.JacksonModule;
import tools.jackson.databind.JavaType;
import tools.jackson.databind.MapperFeature;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/**
 * Builds the mappers for payloads. They are Queuety's own, since stored jobs must stay readable when the host changes
 * how its web API looks, and when a deploy adds or drops a field.
 */
final class PayloadMappers {

    private PayloadMappers() {}

    /** Returns the mapper that keeps all it can. A final field that has a getter is set like any other. */
    static JsonMapper keepingAll(List<JacksonModule> modules) {
        return builder(modules)
                .enable(MapperFeature.ALLOW_FINAL_FIELDS_AS_MUTATORS)
                .build();
    }

    /** Returns a mapper for the payloads that can only be read without their final fields. */
    static JsonMapper skippingFinalFields(List<JacksonModule> modules) {
        return builder(modules).build();
    }

    private static JsonMapper.Builder builder(List<JacksonModule> modules) {
        JsonFactory factory = JsonFactory.builder()
                .streamWriteConstraints(StreamWriteConstraints.builder()
                        .maxNestingDepth(Bounds.PAYLOAD_DEPTH)
                        .build())
                // Jackson would refuse to read a long name or number that it has written.
                .streamReadConstraints(StreamReadConstraints.builder()
                        .maxNameLength(Bounds.PAYLOAD_BYTES)
                        .maxNumberLength(Bounds.PAYLOAD_BYTES)
                        .build())
                .enable(StreamReadFeature.USE_FAST_BIG_NUMBER_PARSER)
                .build();
        return JsonMapper.builder(factory)
                // Jackson applies the modifiers of the first modules last, so the host's see its own serializers.
                .addModule(new SimpleModule("queuety-type-ids").setSerializerModifier(new ErasedTypeIds()))
                .addModule(new SimpleModule("queuety-zone-ids").setSerializerModifier(new ZoneIds()))
                .addHandler(new ZoneIds.Remover())
                .addAbstractTypeResolver(new OrderedSets())
                .findAndAddModules()
                .addModules(modules)
                // An object without visible properties would be stored as {}, and its data lost.
                .enable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
                .disable(
                        DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES,
                        DeserializationFeature.FAIL_ON_NULL_FOR_PRIMITIVES)
                .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE);
    }

    /** Reads a set in the order in which it was written. A set of an enum's constants stays an {@code EnumSet}. */
    private static final class OrderedSets extends AbstractTypeResolver {

        @Override
        public @Nullable JavaType findTypeMapping(DeserializationConfig config, JavaType type) {
            return type.hasRawClass(Set.class) && !type.getContentType().isEnumType()
                    ? config.getTypeFactory().constructSpecializedType(type, LinkedHashSet.class)
                    : null;
        }
    }
}
