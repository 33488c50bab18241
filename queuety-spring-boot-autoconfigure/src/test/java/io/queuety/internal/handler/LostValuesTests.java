package io.queuety.internal.handler;

import static io.queuety.internal.handler.PayloadTrip.generic;
import static io.queuety.internal.handler.PayloadTrip.local;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.annotation.JsonAlias;
import com.fasterxml.jackson.annotation.JsonAnyGetter;
import com.fasterxml.jackson.annotation.JsonAnySetter;
import com.fasterxml.jackson.annotation.JsonIgnore;
import com.fasterxml.jackson.annotation.JsonIgnoreProperties;
import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.annotation.JsonUnwrapped;
import java.lang.reflect.Type;
import java.math.BigDecimal;
import java.net.URI;
import java.sql.Timestamp;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Calendar;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.annotation.JsonDeserialize;
import tools.jackson.databind.annotation.JsonPOJOBuilder;

@ExtendWith(OutputCaptureExtension.class)
class LostValuesTests {

    private static final String SECRET = "confidential";

    static class Price {
        private long cents;
        private String currency = SECRET;

        public long cents() {
            return cents;
        }

        public String getCurrency() {
            return currency;
        }
    }

    static class Mail {
        public String to = SECRET;
    }

    static class Invitation extends Mail {
        public String event = SECRET;
    }

    static class Renamed {
        private final List<String> list = new ArrayList<>();

        public List<String> getItems() {
            return list;
        }
    }

    @SuppressWarnings("ArrayRecordComponent")
    record Outbox(Optional<Mail> first, Mail[] rest) {}

    record Event(Object detail) {}

    record Sku(String code) {}

    record Cell(int row, int column) {}

    interface Animal {}

    record Dog(String name) implements Animal {}

    record Login(
            @JsonProperty(access = JsonProperty.Access.WRITE_ONLY)
            String token,

            String name) {}

    record Saved(
            @JsonProperty(access = JsonProperty.Access.READ_ONLY)
            Long id,

            String name) {}

    static class SavedBean {
        private long id = 7;

        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        public long getId() {
            return id;
        }
    }

    @JsonInclude(JsonInclude.Include.NON_NULL)
    static class Notice {
        public String channel = SECRET;
        public String subject;

        Notice via(String other) {
            channel = other;
            return this;
        }
    }

    record Tagged(
            @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> tags) {}

    record Exact(BigDecimal value) {}

    record Whole(long value) {}

    record Names(SortedSet<String> all) {}

    record Flat(@JsonUnwrapped Mail mail) {}

    private static SortedSet<String> sorted(Comparator<String> order) {
        SortedSet<String> names = new TreeSet<>(order);
        names.add(SECRET);
        return names;
    }

    private static JsonNode tree(Object value) {
        return PayloadTrip.FIRST_RELEASE.valueToTree(value);
    }

    static Stream<Arguments> lost() {
        Type untyped = generic(Map.class, String.class, Object.class);
        return Stream.of(
                arguments(new Price(), Price.class, "Price are not stored: cents"),
                arguments(List.of(new Price()), JsonNode.class, "Price are not stored: cents"),
                arguments(new Renamed(), Renamed.class, "Renamed are not stored: list"),
                arguments(new Invitation(), Mail.class, "Invitation are dropped .*Mail: event"),
                arguments(new Outbox(Optional.of(new Invitation()), null), Outbox.class, "Mail: event"),
                arguments(Map.of("rest", List.of(new Mail(), new Invitation())), Outbox.class, "Mail: event"),
                arguments(new Event(new Sku(SECRET)), Event.class, "Sku in .*Event.detail is read as Object"),
                arguments(Map.of(SECRET, new BigDecimal("1.50")), untyped, "BigDecimal in the payload is read as"),
                arguments(Map.of(SECRET, 7L), untyped, "Long in the payload is read as"),
                arguments(new Event(Map.of(7, SECRET)), Event.class, "Integer that is a map's key in .*Event.detail"),
                arguments(
                        Map.of(new Sku(SECRET), 1),
                        generic(Map.class, Sku.class, Integer.class),
                        "Sku that is a map's key"),
                arguments(
                        Map.of(new Cell(1, 2), 1),
                        generic(Map.class, Cell.class, Integer.class),
                        "cannot be read as .*Cell"),
                arguments(Map.of("cod", SECRET), Sku.class, "key 'cod' .*Sku reads no such field"),
                arguments(tree(List.of(Map.of("cod", SECRET))), generic(List.class, Sku.class), "key 'cod'"),
                arguments(Map.of("id", 7), Saved.class, "key 'id'"),
                arguments(new Login(SECRET, ""), Login.class, "Login.token has a value that is dropped"),
                arguments(new Saved(7L, SECRET), Saved.class, "Saved.id has a value that is dropped"),
                arguments(new SavedBean(), SavedBean.class, "SavedBean.id has a value that is dropped"),
                arguments(new Notice().via(null), Notice.class, "Notice.channel is left out by @JsonInclude"),
                arguments(new Tagged(List.of()), Tagged.class, "Tagged.tags is left out by @JsonInclude"),
                arguments(new Exact(new BigDecimal("19.99")), Whole.class, "Whole.value loses digits"),
                arguments(tree(Map.of("value", 19.99)), Whole.class, "Whole.value loses digits"),
                arguments(Long.MAX_VALUE - 1, Double.class, "Long in the payload loses digits"),
                arguments(new Names(sorted(Comparator.reverseOrder())), Names.class, "Names.all loses its comparator"),
                arguments(new Dog(SECRET), Animal.class, "Animal, which is abstract"),
                arguments(Calendar.getInstance(), Calendar.class, "loses its time zone"),
                arguments(new Timestamp(1), Timestamp.class, "cut to milliseconds"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("lost")
    void aLossIsReportedOnceWithoutAValue(Object payload, Type type, String warning, CapturedOutput output) {
        PayloadTrip trip = local(type);
        trip.write(payload);
        trip.write(payload);
        assertThat(output)
                .containsOnlyOnce("WARN")
                .containsPattern("handler 'h' .*" + warning)
                .doesNotContain(SECRET);
    }

    @Test
    void aLossIsFoundThoughEarlierPayloadsOfTheSameClassHadNone(CapturedOutput output) {
        PayloadTrip trip = local(generic(List.class, Mail.class));
        trip.write(List.of(new Mail()));
        assertThat(output).doesNotContain("WARN");
        trip.write(List.of(new Invitation()));
        assertThat(output).contains("Mail: event");
    }

    @Test
    void endlessUnknownKeysDoNotFillTheLog(CapturedOutput output) {
        PayloadTrip trip = local(Sku.class);
        for (int i = 0; i < 100; i++) {
            trip.write(Map.of("key " + i, i));
        }
        assertThat(output).contains("'key 0'").doesNotContain("'key 99'");
    }

    @JsonIgnoreProperties("listed")
    static class Deliberate {
        static int instances;
        transient int cache;
        int listed;
        private int onGetter;
        private boolean isActive;
        private String surname = "";
        private final Map<String, Object> others = new HashMap<>();

        @JsonIgnore
        int onField;

        @JsonProperty(access = JsonProperty.Access.READ_ONLY)
        int readOnly;

        @JsonUnwrapped
        public Mail mail = new Mail();

        @JsonIgnore
        public int getOnGetter() {
            return onGetter;
        }

        public boolean isActive() {
            return isActive;
        }

        public void setActive(boolean active) {
            isActive = active;
        }

        @JsonProperty("last_name")
        public String getSurname() {
            return surname;
        }

        public int getDerived() {
            return surname.length();
        }

        @JsonAnyGetter
        Map<String, Object> others() {
            return others;
        }
    }

    static class Open {
        @JsonAnySetter
        final Map<String, Object> all = new HashMap<>();
    }

    @JsonDeserialize(builder = Built.Builder.class)
    static class Built {
        private final String name;

        private Built(Builder builder) {
            name = builder.name;
        }

        public String getName() {
            return name;
        }

        @JsonPOJOBuilder(withPrefix = "")
        static class Builder {
            private String name;

            public Builder name(String name) {
                this.name = name;
                return this;
            }

            public Built build() {
                return new Built(this);
            }
        }
    }

    record Aliased(@JsonAlias("to") String recipient) {}

    @SuppressWarnings("ArrayRecordComponent")
    record Tree(Instant at, Duration took, URI link, byte[] data, List<Tree> children) {}

    static Stream<Arguments> notLost() {
        Tree leaf = new Tree(Instant.EPOCH, Duration.ZERO, URI.create("a:b"), new byte[1], List.of());
        return Stream.of(
                arguments(new Deliberate(), Deliberate.class),
                arguments(new Built.Builder().name("a").build(), Built.class),
                arguments(new Tree(null, null, null, null, List.of(leaf, leaf)), Tree.class),
                arguments(new Mail(), Aliased.class),
                arguments(new Mail(), Open.class),
                arguments(new Mail(), generic(Map.class, String.class, Object.class)),
                arguments(new Mail() {}, Mail.class),
                arguments(new Price(), Void.class),
                arguments(Map.of("to", "a"), Aliased.class),
                arguments(Map.of("to", "a"), Open.class),
                arguments(Map.of("to", "a"), Flat.class),
                arguments(Map.of("name", "a"), Built.class),
                arguments(tree(new Cell(1, 2)), Cell.class),
                arguments(tree(new Cell(1, 2)), JsonNode.class),
                arguments(new Login(null, "a"), Login.class),
                arguments(new Saved(null, "a"), Saved.class),
                arguments(new Notice(), Notice.class),
                arguments(new Tagged(null), Tagged.class),
                arguments(new Exact(new BigDecimal("19.00")), Whole.class),
                arguments(new BigDecimal("19.99"), Double.class),
                arguments(new Names(sorted(null)), Names.class),
                arguments(sorted(Comparator.reverseOrder()), generic(List.class, String.class)),
                arguments(Map.of("row", 1L, "column", 2), Cell.class),
                arguments(new Event(Map.of("a", List.of(1, 1.5, true, "b"))), Event.class));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("notLost")
    void whatArrivesOrIsLeftOutOnPurposeIsNotReported(Object payload, Type type, CapturedOutput output) {
        local(type).send(payload);
        assertThat(output).doesNotContain("WARN").doesNotContain("not checked");
    }
}
