package io.queuety.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Duration;

/**
 * One line of a {@link Journal}.
 *
 * @param nanos when it happened, by {@link System#nanoTime()}, which all JVMs on a machine read from the same clock
 * @param pid the process that it happened in
 * @param kind what happened, in the test's own words
 * @param job the job's id, or 0
 * @param attempt the attempt's number, or 0
 * @param key the job's key, or any other text
 * @param cost what it takes from a weighted limit
 */
public record Fact(long nanos, long pid, String kind, long job, int attempt, String key, long cost) {

    /** Returns how long after another fact this one happened. */
    public Duration since(Fact earlier) {
        return Duration.ofNanos(nanos - earlier.nanos);
    }

    String toLine() {
        return nanos + " " + pid + " " + URLEncoder.encode(kind, UTF_8) + " " + job + " " + attempt + " "
                + URLEncoder.encode(key, UTF_8) + " " + cost + "\n";
    }

    static Fact fromLine(String line) {
        String[] fields = line.split(" ", -1);
        return new Fact(
                Long.parseLong(fields[0]),
                Long.parseLong(fields[1]),
                URLDecoder.decode(fields[2], UTF_8),
                Long.parseLong(fields[3]),
                Integer.parseInt(fields[4]),
                URLDecoder.decode(fields[5], UTF_8),
                Long.parseLong(fields[6]));
    }
}
