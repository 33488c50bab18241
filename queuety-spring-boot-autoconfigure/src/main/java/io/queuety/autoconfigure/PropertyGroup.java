package io.queuety.autoconfigure;

import static io.queuety.internal.limit.Bounds.quote;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;

import io.queuety.CountFrom;
import io.queuety.internal.handler.HandlerOptions;
import io.queuety.internal.handler.LimitOptions;
import io.queuety.internal.handler.RateOptions;
import io.queuety.internal.handler.SettingText;
import io.queuety.internal.store.InvalidSettingsException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.env.PropertyResolver;

/** The properties of one handler or limit, the strongest first, and their reading. */
record PropertyGroup(List<Section.Entry> entries, PropertyResolver placeholders) {

    private static final Map<Class<?>, String> EXPECTED = Map.of(
            Integer.class, "a whole number up to " + Integer.MAX_VALUE + ", in digits alone",
            Long.class, "a whole number, in digits alone",
            Boolean.class, "true or false",
            CountFrom.class, "finish or start");

    HandlerOptions toHandler() {
        return new HandlerOptions(
                value("queue", text -> text),
                value("max-attempts", Integer.class),
                duration("backoff"),
                duration("timeout"),
                value("max-deferrals", Integer.class),
                rate("rate-limit."),
                list("limits"),
                value("concurrency", Integer.class),
                value("transactional", Boolean.class),
                value("cron", text -> text),
                value("zone", SettingText::zone));
    }

    LimitOptions toLimit() {
        RateOptions rate = rate("");
        return new LimitOptions(
                rate.enabled(),
                rate.max(),
                rate.window(),
                rate.countFailures(),
                rate.countFrom(),
                rate.paced(),
                rate.perKey(),
                rate.weighted(),
                rate.reserve(),
                value("concurrency", Integer.class));
    }

    private RateOptions rate(String prefix) {
        return new RateOptions(
                value(prefix + "enabled", Boolean.class),
                value(prefix + "max", Long.class),
                duration(prefix + "window"),
                value(prefix + "count-failures", Boolean.class),
                value(prefix + "count-from", CountFrom.class),
                value(prefix + "paced", Boolean.class),
                value(prefix + "per-key", Boolean.class),
                value(prefix + "weighted", Boolean.class),
                value(prefix + "reserve", Long.class));
    }

    private @Nullable Duration duration(String setting) {
        return value(setting, text -> SettingText.duration("value", text));
    }

    private <T> @Nullable T value(String setting, Class<T> type) {
        return value(setting, text -> {
            try {
                return requireNonNull(
                        ApplicationConversionService.getSharedInstance().convert(text, type));
            } catch (ConversionException e) {
                throw new IllegalArgumentException(
                        "The value is " + quote(text) + ". Write " + EXPECTED.get(type) + ".", e);
            }
        });
    }

    private <T> @Nullable T value(String setting, Function<String, T> reader) {
        List<GivenProperty> given = strongest(setting);
        if (given.stream().map(GivenProperty::text).distinct().count() > 1) {
            throw new InvalidSettingsException(
                    "The " + given.get(0).describe() + " and the "
                            + given.get(1).describe() + " give one setting different values.",
                    "Keep one of them.");
        }
        return given.isEmpty() ? null : read(given.get(0), text -> reader.apply(notEmpty(text)));
    }

    // A variable that was left blank must not read as "no limit".
    private static String notEmpty(String text) {
        if (text.isEmpty()) {
            throw new IllegalArgumentException("The value is empty.");
        }
        return text;
    }

    private @Nullable List<String> list(String setting) {
        List<GivenProperty> given = strongest(setting);
        return given.isEmpty()
                ? null
                : given.stream()
                        .sorted(comparingInt(GivenProperty::index))
                        .flatMap(property -> read(property, text -> Stream.of(text.split(","))))
                        .map(String::strip)
                        .filter(name -> !name.isEmpty())
                        .toList();
    }

    /** Returns the setting's properties in the strongest source that has any. As in Spring Boot, lists do not merge. */
    private List<GivenProperty> strongest(String setting) {
        List<GivenProperty> all = entries.stream()
                .filter(entry -> entry.setting().equals(setting))
                .map(Section.Entry::property)
                .toList();
        return all.stream()
                .filter(property -> property.source().equals(all.get(0).source()))
                .toList();
    }

    private <T> T read(GivenProperty property, Function<String, T> reader) {
        try {
            return reader.apply(
                    placeholders.resolveRequiredPlaceholders(property.text()).strip());
        } catch (IllegalArgumentException e) {
            throw new InvalidSettingsException(
                    "The " + property.describe() + " cannot be read. " + e.getMessage(),
                    "Correct it, or remove it.",
                    e);
        }
    }
}
