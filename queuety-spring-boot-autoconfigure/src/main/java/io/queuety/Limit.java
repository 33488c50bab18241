package io.queuety;

import static java.util.Objects.requireNonNull;

import com.fasterxml.jackson.annotation.JsonProperty;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A rate limit: no span shorter than {@link #window()} holds more than {@link #max()} runs, over all processes. For one
 * that {@link #resetting resets}, no period between two resets does. It is immutable; each method that takes a value
 * returns a copy.
 */
public final class Limit {

    /** The {@link #max()} of a limit that bounds only its {@link #units()}. */
    public static final long NO_MAX = Long.MAX_VALUE;

    private static final Duration SHORTEST_WINDOW = Duration.ofMillis(1);
    private static final Duration LONGEST_WINDOW = Duration.ofDays(366);

    private final Fields fields;

    private Limit(Fields fields) {
        this.fields = fields;
    }

    /**
     * Returns a limit of {@code max} runs in any {@code window}.
     *
     * @throws IllegalArgumentException if {@code max} is below 1, or {@code window} is not between 1 ms and 366 days
     */
    public static Limit of(long max, Duration window) {
        Limit limit = new Limit(new Fields(requireNonNull(window, "window"))).max(max);
        if (window.compareTo(SHORTEST_WINDOW) < 0 || window.compareTo(LONGEST_WINDOW) > 0) {
            throw new IllegalArgumentException(
                    "A limit's window is " + window + ". Set it to between 1 ms and 366 days.");
        }
        return limit;
    }

    /**
     * Returns a limit of {@code max} runs from one reset to the next, such as a daily quota. A run that spans a reset
     * counts on both sides.
     *
     * @param resets a Spring cron expression
     * @throws IllegalArgumentException if {@code max} is below 1, or {@code resets} does not come in every year
     */
    public static Limit resetting(long max, String resets, ZoneId zone) {
        ResetSchedule schedule = ResetSchedule.of(requireNonNull(resets, "resets"), requireNonNull(zone, "zone"));
        return of(max, LONGEST_WINDOW).with(copy -> copy.schedule = schedule).at(Instant.now());
    }

    /** Returns the most runs, or the most cost if weighted, in any one window. */
    @JsonProperty
    public long max() {
        return fields.max;
    }

    /**
     * Sets the most runs, or the most cost if weighted, in any one window.
     *
     * @throws IllegalArgumentException if it is below 1, or not above the reserve
     */
    public Limit max(long max) {
        return with(copy -> copy.max = max);
    }

    /** Returns the window's length. For a limit that resets, it is the length of the current period. */
    @JsonProperty
    public Duration window() {
        return fields.window;
    }

    /** Returns the cron expression of a limit that resets. */
    @JsonProperty
    public Optional<String> resets() {
        return Optional.ofNullable(fields.schedule).map(ResetSchedule::cron);
    }

    /** Returns the time zone of a limit that resets. */
    @JsonProperty
    public Optional<ZoneId> zone() {
        return Optional.ofNullable(fields.schedule).map(ResetSchedule::zone);
    }

    /** Returns when the current period of a limit that resets ends. */
    @JsonProperty
    public Optional<Instant> nextReset() {
        return Optional.ofNullable(fields.nextReset);
    }

    /** Returns this limit with the period that has this instant as its current one. That does not change equality. */
    public Limit at(Instant instant) {
        ResetSchedule schedule = fields.schedule;
        Instant known = fields.nextReset;
        if (schedule == null
                || (known != null && instant.isBefore(known) && !instant.isBefore(known.minus(window())))) {
            return this;
        }
        Instant last = instant.equals(known) ? instant : schedule.upTo(instant);
        Instant next = schedule.after(instant);
        return with(copy -> {
            copy.window = Duration.between(last, next);
            copy.nextReset = next;
        });
    }

    /** Returns whether a failed run keeps its place. */
    @JsonProperty
    public boolean countFailures() {
        return fields.countFailures;
    }

    /** Sets whether a failed run keeps its place. By default it gives it back. */
    public Limit countFailures(boolean countFailures) {
        return with(copy -> copy.countFailures = countFailures);
    }

    /** Returns the instant from which a run holds its place for one more window. */
    @JsonProperty
    public CountFrom countFrom() {
        return fields.countFrom;
    }

    /**
     * Sets the instant from which a run holds its place for one more window. By default it is the run's end.
     *
     * @throws IllegalArgumentException if a limit that resets would count from the start
     */
    public Limit countFrom(CountFrom countFrom) {
        return with(copy -> copy.countFrom = requireNonNull(countFrom, "countFrom"));
    }

    /** Returns whether starts are spread evenly over the window. */
    @JsonProperty
    public boolean paced() {
        return fields.paced;
    }

    /**
     * Sets whether starts are spread evenly over the window.
     *
     * @throws IllegalArgumentException if a limit that resets would be paced
     */
    public Limit paced(boolean paced) {
        return with(copy -> copy.paced = paced);
    }

    /** Returns whether each key has a window of its own. */
    @JsonProperty
    public boolean perKey() {
        return fields.perKey;
    }

    /** Sets whether each key has a window of its own. Jobs without a key share one. */
    public Limit perKey(boolean perKey) {
        return with(copy -> copy.perKey = perKey);
    }

    /** Returns whether a job takes its cost instead of one place. A limit with a unit always is. */
    @JsonProperty
    public boolean weighted() {
        return fields.weighted || fields.unit != null;
    }

    /** Sets whether a job takes its cost instead of one place. */
    public Limit weighted(boolean weighted) {
        return with(copy -> copy.weighted = weighted);
    }

    /** Returns the unit, in lower case, whose cost a job takes. */
    @JsonProperty
    public Optional<String> unit() {
        return Optional.ofNullable(fields.unit);
    }

    /** Makes a job take its {@link JobRequest#cost(String, long) cost in this unit}. Letter case does not matter. */
    public Limit unit(String unit) {
        return with(copy -> copy.unit = requireNonNull(unit, "unit").toLowerCase(Locale.ROOT));
    }

    /** Returns the most of each unit in any one window. The names are in lower case. */
    @JsonProperty
    public Map<String, Long> units() {
        return fields.units;
    }

    /**
     * Bounds the cost in each of these units too, under the same window, key and pause. A job that gives no cost in one is
     * admitted with an estimate, learned from what its handler's recent runs have reported.
     *
     * @throws IllegalArgumentException if a number is below 1, or a name is that of the {@link #unit()}
     */
    public Limit units(Map<String, Long> units) {
        Map<String, Long> all = new TreeMap<>();
        units.forEach((unit, max) -> all.merge(unit.toLowerCase(Locale.ROOT), max, Math::min));
        return with(copy -> copy.units = Collections.unmodifiableMap(all));
    }

    /** Returns how much of the max is only for high and urgent jobs and for permits. */
    @JsonProperty
    public long reserve() {
        return fields.reserve;
    }

    /**
     * Keeps the last {@code reserve} of the max for high and urgent jobs and for permits.
     *
     * @throws IllegalArgumentException if it is negative, or not below the max
     */
    public Limit reserve(long reserve) {
        return with(copy -> copy.reserve = reserve);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Limit that && values().equals(that.values());
    }

    @Override
    public int hashCode() {
        return values().hashCode();
    }

    @Override
    public String toString() {
        ResetSchedule schedule = fields.schedule;
        return (max() == NO_MAX ? "any number" : Long.toString(max()))
                + (schedule == null
                        ? " per " + window().toString().substring("PT".length()).toLowerCase(Locale.ROOT)
                        : " until each '" + schedule.cron() + "' in " + schedule.zone())
                + unit().map(unit -> ", in " + unit).orElse(weighted() ? ", weighted" : "")
                + (units().isEmpty() ? "" : ", units " + units())
                + (perKey() ? ", per key" : "")
                + (paced() ? ", paced" : "")
                + (countFailures() ? ", counting failures" : "")
                + (countFrom() == CountFrom.START ? ", counted from the start" : "")
                + (reserve() > 0 ? ", reserve " + reserve() : "");
    }

    private List<?> values() {
        return Arrays.asList(
                max(),
                fields.schedule == null ? window() : List.of(resets(), zone()),
                countFailures(),
                countFrom(),
                paced(),
                perKey(),
                weighted(),
                fields.unit,
                units(),
                reserve());
    }

    private Limit with(Consumer<Fields> change) {
        Fields copy = fields.copy();
        change.accept(copy);
        copy.check();
        return new Limit(copy);
    }

    private static final class Fields extends Draft<Fields> {

        long max;
        Duration window;

        @Nullable
        ResetSchedule schedule;

        @Nullable
        Instant nextReset;

        boolean countFailures;
        CountFrom countFrom = CountFrom.FINISH;
        boolean paced;
        boolean perKey;
        boolean weighted;

        @Nullable
        String unit;

        Map<String, Long> units = Map.of();
        long reserve;

        Fields(Duration window) {
            this.window = window;
        }

        void check() {
            if (max <= 0) {
                throw new IllegalArgumentException(
                        "A limit's max is " + max + ". Set it to 1 or more; to stop jobs, pause them.");
            }
            if (reserve < 0 || reserve >= max) {
                throw new IllegalArgumentException(
                        "A limit's reserve is " + reserve + ". Set it to 0 or more, and below its max of " + max + ".");
            }
            units.forEach((name, most) -> {
                if (most <= 0 || name.equals(unit)) {
                    throw new IllegalArgumentException("A limit's unit '" + name + "' "
                            + (most <= 0
                                    ? "has the max " + most + ". Set it to 1 or more."
                                    : "is both its unit and among its units. Remove one."));
                }
            });
            if (countFrom == CountFrom.START && schedule != null) {
                throw new IllegalArgumentException(
                        "A limit has resets and counts from the start. Remove countFrom: a run's place"
                                + " is free at the first reset after its end.");
            }
            if (paced && schedule != null) {
                throw new IllegalArgumentException(
                        "A limit has resets and is paced. Remove one; to spread its jobs, add a second, paced limit.");
            }
        }
    }
}
