package io.queuety.internal.store;

import io.queuety.Limit;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Pace;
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
     * @param keysUntil until when one of its keys has a plan or a pause
     * @param longestWindow the longest window in use by a key's plan or a job's own limit
     */
    record Row(
            String name,
            long revision,
            @Nullable Declaration declaration,
            long declaredBy,
            @Nullable Limit registered,
            long pausedUntil,
            long keysUntil,
            long longestWindow,
            long cronTick) {}

    /** All that is stored for one key of a name. */
    record KeyRow(String name, String key, @Nullable Limit plan, long pausedUntil, Pace pace) {}

    Stamp stamp();

    List<Row> all();

    List<KeyRow> keys(Collection<String> names, Collection<String> keys);

    /** Replaces a declaration, unless the row has changed since it was {@code seen}. */
    boolean declare(String name, @Nullable Row seen, @Nullable Declaration declaration, long declaredBy);

    /** Sets the numbers of a name or of one key; null numbers clear them. */
    void register(String name, @Nullable String key, @Nullable Limit numbers);

    /** Pauses for at least so long; for {@link Micros#NEVER}, until it is resumed. */
    void pause(String name, @Nullable String key, long length);

    void resume(String name, @Nullable String key);

    /** Stores handlers' turns. The transaction must hold their locks. */
    void saveTurns(Map<String, Long> turns);

    /** Stores the last starts of paced quotas. The transaction must hold their locks. */
    void savePaces(List<QuotaUsage> paced);
}
