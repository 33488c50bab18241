package io.queuety.internal.completion;

import io.queuety.internal.limit.Bounds;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** Turns what a handler threw into text of a bounded size. */
final class ErrorText {

    private static final int LONGEST_MESSAGE = 2_000;
    private static final int FRAMES_A_CAUSE = 20;
    private static final int DEEPEST_CAUSE = 20;

    private ErrorText() {}

    /** Returns a stack trace in which neither a long message nor a deep stack crowds out the causes. */
    static String text(Throwable thrown) {
        StringJoiner text = new StringJoiner("\nCaused by: ");
        for (Throwable cause : chain(thrown)) {
            StringBuilder lines = new StringBuilder(cause.getClass().getName()).append(message(cause));
            Stream.of(cause.getStackTrace())
                    .takeWhile(frame -> !frame.getClassName().startsWith("io.queuety.internal."))
                    .limit(FRAMES_A_CAUSE)
                    .forEach(frame -> lines.append("\n\tat ").append(frame));
            text.add(lines);
        }
        return Bounds.error(text.toString());
    }

    /** Indents an error, so that no line of it can pass for a line of the log. */
    static String forLog(String error) {
        return error.replaceAll("\\R", "\n\t").replaceAll("[\\p{Cc}&&[^\\n\\t]]", "?");
    }

    /** Returns the first of a type among a throwable and its causes. */
    static <T> Optional<T> find(Throwable thrown, Class<T> type) {
        return chain(thrown).stream().filter(type::isInstance).map(type::cast).findFirst();
    }

    private static List<Throwable> chain(Throwable thrown) {
        return Stream.iterate(thrown, Objects::nonNull, Throwable::getCause)
                .limit(DEEPEST_CAUSE)
                .distinct()
                .toList();
    }

    private static String message(Throwable cause) {
        try {
            String message = cause.getMessage();
            return message == null
                    ? ""
                    : ": "
                            + (message.length() > LONGEST_MESSAGE
                                    ? message.substring(0, LONGEST_MESSAGE) + "..."
                                    : message);
        } catch (RuntimeException e) {
            return "";
        }
    }
}
