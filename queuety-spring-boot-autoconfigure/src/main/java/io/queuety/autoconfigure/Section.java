package io.queuety.autoconfigure;

import io.queuety.internal.handler.Spelling;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.core.env.PropertySource;

/** A map of properties whose keys are the application's own names. */
enum Section {
    HANDLERS(
            "handlers",
            "rate-limit.",
            "queue max-attempts backoff retry-delays expire-after timeout max-deferrals limits concurrency transactional"
                    + " ordered cron zone coalesce"),
    LIMITS("limits", "", "concurrency"),
    QUEUES("queues", null, "threads");

    private static final String RATE = "enabled max window count-failures count-from paced per-key weighted reserve"
            + " unit resets zone headers.remaining headers.reset breaker.failures breaker.pause";

    // Else handlers.mail.rate-limit.concurrency would be a setting of a handler named mail.rate-limit.
    private static final Pattern MISPLACED = Pattern.compile("(?i).*\\.rate[-_]?limit");

    private final String key;
    private final @Nullable String ratePrefix;
    private final String others;

    Section(String key, @Nullable String ratePrefix, String others) {
        this.key = key;
        this.ratePrefix = ratePrefix;
        this.others = others;
    }

    String key() {
        return key;
    }

    /** Returns what may follow a name. */
    List<String> settings() {
        return Stream.concat(
                        Stream.of(others.split(" ")),
                        Stream.ofNullable(ratePrefix)
                                .flatMap(prefix -> Stream.of(RATE.split(" ")).map(prefix::concat)))
                .toList();
    }

    /** Returns what follows this section's key in a property, if the property is under it. */
    Optional<String> below(GivenProperty property) {
        Matcher below = Pattern.compile("(?is)" + key + (property.variable() ? "_" : "(?:\\.|(?=\\[))") + "(.+)")
                .matcher(property.path());
        return below.matches() ? Optional.of(below.group(1)) : Optional.empty();
    }

    /** Reads a property from its end, since a name may hold any separator and a setting is one of few. */
    Optional<Entry> read(GivenProperty property) {
        String rest = below(property).orElse("");
        char separator = property.variable() ? '_' : '.';
        for (int cut = rest.lastIndexOf(separator); cut > 0; cut = rest.lastIndexOf(separator, cut - 1)) {
            String name = rest.substring(0, cut);
            String tail = Spelling.plain(rest.substring(cut));
            for (String setting : settings()) {
                if (tail.equals(Spelling.plain(setting))
                        && !MISPLACED
                                .matcher(
                                        property.variable() && setting.equals("zone")
                                                ? name.replaceFirst("(?i)_(RATE_?LIMIT)$", ".$1")
                                                : name)
                                .matches()) {
                    return Optional.of(new Entry(name.replaceFirst("^\\[(.*)]$", "$1"), setting, property));
                }
            }
        }
        return Optional.empty();
    }

    /** Asks a source that cannot list its names for each setting of one handler or limit. */
    Stream<Entry> ask(PropertySource<?> source, String name) {
        return settings().stream()
                .flatMap(setting -> Stream.of("." + name, "[" + name + "]", ".[" + name + "]")
                        .flatMap(written -> GivenProperty.ask(source, key + written + "." + setting))
                        .map(property -> new Entry(name, setting, property)));
    }

    /** One setting of one handler or limit, whose name is as it was written. */
    record Entry(String name, String setting, GivenProperty property) {}
}
