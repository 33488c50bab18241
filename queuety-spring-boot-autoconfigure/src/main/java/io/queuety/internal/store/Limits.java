package io.queuety.internal.store;

import io.queuety.Limit;
import io.queuety.internal.limit.Awaited;
import io.queuety.internal.limit.BudgetMarks;
import io.queuety.internal.limit.Failures;
import io.queuety.internal.limit.Feedback;
import io.queuety.internal.limit.Learned;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.NameAndKey;
import io.queuety.internal.limit.Pace;
import io.queuety.internal.limit.ProviderReport;
import io.queuety.internal.limit.QuotaUsage;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Stores declarations, registered limits and pauses. A change waits for the name's lock. */
public interface Limits {

    /**
     * All that is stored under one name.
     *
     * @param declaredBy when the declaring worker started, or 0
     * @param keysUntil until when one of its keys has a pause, a provider's report or waiting callers
     * @param longestPlan the longest window among its keys' plans, or 0 if none has a plan
     */
    record Row(
            String name,
            long revision,
            @Nullable Declaration declaration,
            long declaredBy,
            @Nullable Limit registered,
            long pausedUntil,
            long keysUntil,
            long longestPlan,
            Map<String, Long> registeredUnits) {

        /** Returns whether some key may have a row that the declaration gives no reason to read. */
        public boolean hasKeyRows(long now) {
            return longestPlan > 0 || keysUntil > now;
        }
    }

    /** All that is stored for one key of a name. */
    record KeyRow(
            NameAndKey id,
            @Nullable Limit plan,
            long pausedUntil,
            Pace pace,
            ProviderReport report,
            Failures failures,
            Awaited awaited,
            Map<String, Long> planUnits,
            Learned learned,
            BudgetMarks budget) {

        /** Stands in where nothing is stored. */
        public static final KeyRow NONE = new KeyRow(
                new NameAndKey("", ""),
                null,
                0,
                Pace.NONE,
                ProviderReport.NONE,
                Failures.NONE,
                Awaited.NONE,
                Map.of(),
                Learned.NOTHING,
                BudgetMarks.NONE);
    }

    Stamp stamp();

    List<Row> all();

    List<KeyRow> keys(Collection<String> names, Collection<String> keys);

    default Learned learned(NameAndKey row) {
        return keys(List.of(row.name()), List.of(row.key())).stream()
                .map(KeyRow::learned)
                .findFirst()
                .orElse(Learned.NOTHING);
    }

    /** Replaces a declaration, unless the row has changed since it was {@code seen}. */
    boolean declare(String name, @Nullable Row seen, @Nullable Declaration declaration, long declaredBy);

    /** Sets the numbers of a name or of one key; null numbers clear them, and those of its units. */
    void register(String name, @Nullable String key, @Nullable Limit numbers);

    /** Sets the max of one unit. Takes the window that it holds for. */
    void registerUnit(String name, @Nullable String key, String unit, long max, long window);

    /** Pauses for at least so long; for {@link Micros#NEVER}, until it is resumed. */
    void pause(String name, @Nullable String key, long length);

    /** Ends a pause, and forgets the provider's report, its failures and what was learned. */
    void resume(String name, @Nullable String key);

    /** Stores handlers' turns. The transaction must hold their locks. */
    void saveTurns(Map<String, Long> turns);

    /** Stores the last starts of paced quotas. The transaction must hold their locks. */
    void savePaces(List<QuotaUsage> paced);

    /** Locks a key's row, which is made if need be, until the transaction ends. */
    KeyRow lockKey(NameAndKey id);

    /** Has claims read a name's key rows for a good while beyond an instant. It takes the name's lock. */
    void readKeysUntil(String name, long until);

    /** Call it after {@link #lockKey}, as the next three. */
    void saveReport(NameAndKey id, ProviderReport report);

    void saveFailures(NameAndKey id, Failures failures);

    void saveAwaited(NameAndKey id, Awaited awaited);

    void saveBudget(NameAndKey id, BudgetMarks marks);

    /** The transaction must hold the name's lock, and have read what this replaces under it. */
    void saveLearned(NameAndKey id, Learned learned, long now);

    /** Forgets the failures before a run that has succeeded, unless they tripped the breaker after its claim. Returns whether there were any. */
    boolean clearFailures(NameAndKey id, long claimedAt, Feedback.Breaker breaker);
}
