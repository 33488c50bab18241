package io.queuety.autoconfigure;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.env.PropertySourceInfo;
import org.springframework.boot.origin.Origin;
import org.springframework.boot.origin.OriginLookup;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.EnumerablePropertySource;
import org.springframework.core.env.PropertySource;
import org.springframework.core.env.SystemEnvironmentPropertySource;

/**
 * A property under {@code queuety} as somebody wrote it. Spring Boot's own view of names drops case and punctuation,
 * which tell handlers apart.
 *
 * @param variable whether it is written as an environment variable, with underscores between all its words
 * @param path what follows {@code queuety}, without a list index
 * @param index its place in a list, or -1
 */
record GivenProperty(PropertySource<?> source, String name, boolean variable, String path, int index) {

    private static final Pattern DOTTED = Pattern.compile("(?is)queuety\\.(.*?)(?:\\[(\\d{1,9})])?");
    private static final String VARIABLE = "QUEUETY_(.*?)(?:_(\\d{1,9})_?)?";

    /** Returns all of them, those of the strongest source first. */
    static List<GivenProperty> all(ConfigurableEnvironment environment) {
        List<GivenProperty> all = new ArrayList<>();
        for (PropertySource<?> source : environment.getPropertySources()) {
            if (source instanceof EnumerablePropertySource<?> enumerable) {
                Pattern variables = Pattern.compile(Pattern.quote(prefix(source)) + VARIABLE, Pattern.CASE_INSENSITIVE);
                for (String name : enumerable.getPropertyNames()) {
                    Matcher dotted = DOTTED.matcher(name);
                    Matcher variable = variables.matcher(name);
                    if (dotted.matches()) {
                        all.add(of(source, name, false, dotted));
                    } else if (source instanceof SystemEnvironmentPropertySource && variable.matches()) {
                        all.add(of(source, name, true, variable));
                    }
                }
            }
        }
        return all;
    }

    private static String prefix(PropertySource<?> source) {
        String prefix = source instanceof PropertySourceInfo info ? info.getPrefix() : null;
        return prefix == null || prefix.isEmpty() ? "" : prefix + "_";
    }

    private static GivenProperty of(PropertySource<?> source, String name, boolean variable, Matcher parts) {
        int index = parts.group(2) == null ? -1 : Integer.parseInt(parts.group(2));
        return new GivenProperty(source, name, variable, parts.group(1), index);
    }

    /** Returns the value as text, so that a 1.5 from YAML is refused as a count, not cut to 1. */
    String text() {
        return Objects.toString(source.getProperty(name), "").strip();
    }

    /** Returns whether Spring Boot binds this part of a path to that canonical name. */
    boolean spells(String part, String canonical) {
        String written = part.toLowerCase(Locale.ROOT);
        return variable
                ? written.equals(canonical.replace("-", "").replace('.', '_'))
                        || written.equals(canonical.replaceAll("[.-]", "_"))
                : written.replaceAll("[-_]", "").equals(canonical.replace("-", ""));
    }

    /** Names it and says where it is set. The value is left out, since a stray variable may hold a secret. */
    String describe() {
        if (variable) {
            return "environment variable " + name;
        }
        Origin origin = OriginLookup.getOrigin(source, name);
        return "property " + name + " (" + (origin != null ? origin : source.getName()) + ")";
    }
}
