package io.queuety.autoconfigure;

import static io.queuety.internal.limit.Bounds.quote;
import static java.util.Comparator.comparingInt;
import static java.util.Objects.requireNonNull;
import static org.springframework.util.StringUtils.tokenizeToStringArray;

import io.queuety.CountFrom;
import io.queuety.internal.handler.SettingText;
import io.queuety.internal.store.InvalidSettingsException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.BeanInstantiationException;
import org.springframework.boot.context.properties.bind.BindException;
import org.springframework.boot.context.properties.bind.BindResult;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationProperty;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.context.properties.source.ConfigurationPropertySource;
import org.springframework.core.convert.ConversionFailedException;
import org.springframework.core.env.PropertyResolver;
import org.springframework.util.Assert;

/** The properties of one handler, limit or queue, the strongest first, as a source for Spring Boot's {@link Binder}. */
record PropertyGroup(List<Section.Entry> entries, PropertyResolver placeholders)
        implements ConfigurationPropertySource {

    /** A source that has either of these overrides both. */
    private static final Set<String> RIVALS = Set.of("backoff", "retry-delays");

    private static final Map<Class<?>, String> EXPECTED = Map.of(
            Integer.class, "a whole number up to " + Integer.MAX_VALUE + ", in digits alone",
            Long.class, "a whole number, in digits alone",
            Boolean.class, "true or false",
            CountFrom.class, "finish or start");

    <T> BindResult<T> bind(Class<T> type) {
        try {
            return new Binder(this).bind("", type);
        } catch (BindException e) {
            if (e.getCause() instanceof InvalidSettingsException refusal) {
                throw refusal;
            }
            String expected = EXPECTED.get(e.getTarget().getType().toClass());
            String reason = expected != null && e.getCause() instanceof ConversionFailedException failed
                    ? "The value is " + quote(String.valueOf(failed.getValue())) + ". Write " + expected + "."
                    : (e.getCause() instanceof BeanInstantiationException made
                                    ? made.getMostSpecificCause()
                                    : requireNonNull(e.getCause()))
                            .getMessage();
            throw new InvalidSettingsException(
                    "The " + culprit(e.getName()) + " cannot be read. " + reason, "Correct it, or remove it.", e);
        }
    }

    @Override
    public @Nullable ConfigurationProperty getConfigurationProperty(ConfigurationPropertyName name) {
        List<GivenProperty> given = strongest(name.toString());
        return given.isEmpty() ? null : new ConfigurationProperty(name, value(name.toString(), given), null);
    }

    private Object value(String setting, List<GivenProperty> given) {
        if (setting.equals("limits")) {
            return elements(given).toList();
        }
        if (setting.equals("retry-delays")) {
            return elements(given).map(delay -> duration(given.get(0), delay)).toList();
        }
        if (given.stream().map(GivenProperty::text).distinct().count() > 1) {
            throw new InvalidSettingsException(
                    "The " + given.get(0).describe() + " and the "
                            + given.get(1).describe() + " give one setting different values.",
                    "Keep one of them.");
        }
        String text = text(given.get(0));
        // The binder would take a variable that was left blank as unset, which means "no limit".
        Assert.hasText(text, "The value is empty.");
        if (setting.matches(".*(window|backoff|timeout|pause|expire-after)")) {
            return duration(given.get(0), text);
        }
        return setting.endsWith("zone") ? SettingText.zone(text) : text;
    }

    private Stream<String> elements(List<GivenProperty> given) {
        return given.stream()
                .sorted(comparingInt(GivenProperty::index))
                .flatMap(element -> Stream.of(tokenizeToStringArray(text(element), ",")));
    }

    private static Duration duration(GivenProperty property, String text) {
        SettingText.warnOfMonths(property.describe(), text);
        return SettingText.duration("value", text);
    }

    /** A refusal of the group as a whole names no setting. It is of the two that exclude each other. */
    private String culprit(ConfigurationPropertyName setting) {
        return strongest(setting.isEmpty() ? "retry-delays" : setting.toString())
                .get(0)
                .describe();
    }

    private String text(GivenProperty property) {
        return placeholders.resolveRequiredPlaceholders(property.text()).strip();
    }

    /** Returns a setting's properties in the strongest source that has any. As in Spring Boot, lists do not merge. */
    private List<GivenProperty> strongest(String setting) {
        List<Section.Entry> all = entries.stream()
                .filter(entry -> (RIVALS.contains(setting) ? RIVALS : Set.of(setting)).contains(entry.setting()))
                .toList();
        return all.stream()
                .filter(entry -> entry.setting().equals(setting))
                .map(Section.Entry::property)
                .filter(property ->
                        property.source().equals(all.get(0).property().source()))
                .toList();
    }
}
