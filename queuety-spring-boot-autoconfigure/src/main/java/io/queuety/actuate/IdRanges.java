package io.queuety.actuate;

import io.queuety.internal.limit.Bounds;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.LongStream;

/** Jobs' ids as text, such as {@code 3,7-12}. */
final class IdRanges {

    /** Even where no two are neighbours, so many fit the 256 KB that WebFlux takes in a request. */
    static final int MOST = 10_000;

    private IdRanges() {}

    static String write(List<Long> rising) {
        StringJoiner text = new StringJoiner(",");
        int from = 0;
        for (int i = 0; i < rising.size(); i++) {
            if (i + 1 == rising.size() || rising.get(i + 1) != rising.get(i) + 1) {
                text.add(from == i ? rising.get(i).toString() : rising.get(from) + "-" + rising.get(i));
                from = i + 1;
            }
        }
        return text.toString();
    }

    static List<Long> read(String text) {
        List<Long> ids = new ArrayList<>();
        for (String range : text.split(",", -1)) {
            String[] ends = range.split("-", 2);
            long first = Request.number("id", ends[0], 1, Long.MAX_VALUE);
            long last = Request.number("id", ends[ends.length - 1], first, Long.MAX_VALUE);
            if (last - first >= MOST - ids.size()) {
                throw new IllegalArgumentException("The ids " + Bounds.quote(text) + " are more than " + MOST
                        + ". Send them in several requests.");
            }
            LongStream.rangeClosed(first, last).forEach(ids::add);
        }
        return ids;
    }
}
