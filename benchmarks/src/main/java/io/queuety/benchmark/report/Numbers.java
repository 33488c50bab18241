package io.queuety.benchmark.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** Writes figures with no more digits than a benchmark can know. */
public final class Numbers {

    private Numbers() {}

    public static String format(double number) {
        BigDecimal rounded =
                BigDecimal.valueOf(number).round(new MathContext(3)).stripTrailingZeros();
        return String.format(Locale.ROOT, "%,." + Math.max(rounded.scale(), 0) + "f", rounded);
    }
}
