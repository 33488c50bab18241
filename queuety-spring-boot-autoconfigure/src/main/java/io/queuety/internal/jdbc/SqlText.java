package io.queuety.internal.jdbc;

import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Completes a statement for one database: its hints, its row limits, its locks, its clock, its schema, and the name under which this process signals. */
record SqlText(
        Dialect dialect, IndexLock indexLock, @Nullable String schema, DatabaseClock clock, String sender) {

    SqlText(Dialect dialect, IndexLock indexLock, @Nullable String schema, DatabaseClock clock) {
        this(dialect, indexLock, schema, clock, UUID.randomUUID().toString());
    }

    private static final Pattern TABLE = Pattern.compile(
            "\\bqueuety_(jobs|logs|limits|keys|workers|uniques|windows|batches|open_batches|links|steps|progress|schedules|replacements)\\b");

    /** While a job waits that the release before must not start, its handler's name is where that release does not look. */
    private static final String HANDLER = "COALESCE(guarded_handler, handler)";

    String expand(String sql) {
        String own = indexLock
                .complete(dialect.withRowLimits(dialect.withHints(sql)))
                .replace("{handler}", HANDLER)
                .replace("{candidate}", Rows.CANDIDATE)
                .replace("{sender}", sender);
        String timed = own.contains("{now}") ? own.replace("{now}", dialect.now(clock.ahead())) : own;
        return schema == null ? timed : TABLE.matcher(timed).replaceAll(dialect.quoted(schema) + ".$0");
    }
}
