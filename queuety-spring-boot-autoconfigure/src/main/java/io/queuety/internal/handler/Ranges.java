package io.queuety.internal.handler;

import io.queuety.internal.limit.Bounds;
import java.time.Duration;
import org.springframework.format.annotation.DurationFormat.Style;
import org.springframework.format.datetime.standard.DurationFormatterUtils;

/** Checks a setting's range. Each check returns its value, or throws with the setting, the value and the cure. */
public final class Ranges {

    private Ranges() {}

    public static int atLeast(int least, String setting, int value) {
        if (value < least) {
            throw new IllegalArgumentException(
                    "The " + setting + " is " + value + ". Set it to " + least + " or more.");
        }
        return value;
    }

    /** Also refuses a duration so long that adding it to a time would overflow. */
    public static Duration atLeast(Duration least, String setting, Duration value) {
        if (value.compareTo(least) < 0 || value.compareTo(Bounds.DELAY) > 0) {
            throw new IllegalArgumentException("The " + setting + " is " + print(value) + ". Set it to between "
                    + print(least) + " and " + print(Bounds.DELAY) + ".");
        }
        return value;
    }

    private static String print(Duration duration) {
        return DurationFormatterUtils.print(duration, Style.COMPOSITE);
    }
}
