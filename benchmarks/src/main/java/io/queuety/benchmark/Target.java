package io.queuety.benchmark;

import io.queuety.benchmark.trial.Spread;
import java.math.BigDecimal;

/** What a line of the table must show. */
record Target(String text, Test test) {

    interface Test {
        /** The ratio is that of the median to the best baseline's, or NaN on a line without one. */
        boolean passes(Spread figure, double ratio);
    }

    static Target ratioAtLeast(double least) {
        return new Target("≥ " + plain(least) + " ×", (figure, ratio) -> ratio >= least);
    }

    static Target ratioAtMost(double most) {
        return new Target("≤ " + plain(most) + " ×", (figure, ratio) -> ratio <= most);
    }

    static Target atLeast(double least) {
        return new Target("≥ " + plain(least), (figure, ratio) -> figure.median() >= least);
    }

    static Target atMost(double most) {
        return new Target("≤ " + plain(most), (figure, ratio) -> figure.median() <= most);
    }

    /** For a bound, which one bad round breaks. */
    static Target neverAbove(double most) {
        return new Target("never above " + plain(most), (figure, ratio) -> figure.most() <= most);
    }

    static Target belowBaseline() {
        return new Target("< 1 ×", (figure, ratio) -> ratio < 1);
    }

    private static String plain(double number) {
        return BigDecimal.valueOf(number).stripTrailingZeros().toPlainString();
    }
}
