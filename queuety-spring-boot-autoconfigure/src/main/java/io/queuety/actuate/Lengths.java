package io.queuety.actuate;

import java.math.BigDecimal;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.boot.convert.DurationStyle;

/** Reads a length of time as a property takes it, and as the dashboard prints it: {@code 1m 30s}, or {@code 1.5s}. */
final class Lengths {

    private static final Pattern PART = Pattern.compile("(\\d+(?:\\.\\d+)?) *([a-zA-Z]+) *");
    private static final Pattern PARTS = Pattern.compile("(?:" + PART + ")+");

    private Lengths() {}

    static Duration parse(String text) {
        if (!PARTS.matcher(text).matches()) {
            return DurationStyle.detectAndParse(text, ChronoUnit.SECONDS);
        }
        Duration sum = Duration.ZERO;
        for (Matcher part = PART.matcher(text); part.find(); ) {
            long unit = DurationStyle.SIMPLE.parse("1" + part.group(2)).toNanos();
            sum = sum.plusNanos(new BigDecimal(part.group(1))
                    .multiply(BigDecimal.valueOf(unit))
                    .longValueExact());
        }
        return sum;
    }
}
