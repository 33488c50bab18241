package io.queuety.autoconfigure;

import static java.util.stream.Collectors.joining;

import io.queuety.internal.handler.Spelling;
import io.queuety.internal.store.InvalidSettingsException;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Refuses a property that nothing reads, since a typo would otherwise mean "no limit". */
final class UnknownProperties {

    static final List<String> FIXED = List.of(
            "enabled",
            "retention",
            "worker.enabled",
            "worker.threads",
            "worker.sleep",
            "worker.once",
            "worker.lease",
            "worker.shutdown-timeout",
            "worker.queues",
            "worker.listen",
            "schema.mode",
            "schema.name",
            "defaults.queue",
            "defaults.max-attempts",
            "defaults.backoff",
            "defaults.timeout",
            "defaults.max-deferrals",
            "endpoint.show-payloads",
            "endpoint.show-keys");

    // Kubernetes sets these in every pod of a namespace that has a service named queuety or queuety-something.
    private static final Pattern SERVICE_LINK =
            Pattern.compile("(.*_)?(SERVICE_HOST|SERVICE_PORT(_.+)?|PORT(_\\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?)?)");

    private UnknownProperties() {}

    static void refuse(List<GivenProperty> given) {
        List<GivenProperty> unknown =
                given.stream().filter(property -> !isKnown(property)).toList();
        if (!unknown.isEmpty()) {
            throw new InvalidSettingsException(
                    unknown.stream()
                            .map(property -> "Queuety does not know the " + property.describe() + ". Nearest: "
                                    + String.join(", ", nearest(property)) + ".")
                            .collect(joining(System.lineSeparator())),
                    "Correct the name, or remove it. Give a setting of your own a name that does not start with queuety.");
        }
    }

    private static boolean isKnown(GivenProperty property) {
        String path = property.path();
        boolean indexFits =
                property.index() < 0 || Spelling.plain(path).matches("workerqueues|handlers.+(limits|retrydelays)");
        boolean read = FIXED.stream().anyMatch(name -> property.spells(path, name))
                || Stream.of(Section.values())
                        .anyMatch(section -> section.read(property).isPresent());
        return (read && indexFits)
                || (path.matches("handlers|limits|queues") && property.text().isEmpty())
                || (property.variable() && SERVICE_LINK.matcher(path).matches());
    }

    private static List<String> nearest(GivenProperty property) {
        Stream<String> paths = FIXED.stream();
        for (Section section : Section.values()) {
            paths = Stream.concat(
                    paths, section.below(property).stream().flatMap(rest -> guesses(section, rest, property)));
        }
        List<String> candidates = paths.distinct().toList();
        return Spelling.nearest(property.path(), candidates).stream()
                .map("queuety."::concat)
                .toList();
    }

    /** Returns every setting under each start of the text that may be the name. */
    private static Stream<String> guesses(Section section, String rest, GivenProperty property) {
        String written = property.variable() ? rest.toLowerCase(Locale.ROOT) + "_" : rest + ".";
        return Pattern.compile(property.variable() ? "_" : "\\.")
                .matcher(written)
                .results()
                .map(separator -> written.substring(0, separator.start()))
                .filter(name -> !Spelling.plain(name).matches(".+rate(limit)?"))
                .flatMap(
                        name -> section.settings().stream().map(setting -> section.key() + "." + name + "." + setting));
    }
}
