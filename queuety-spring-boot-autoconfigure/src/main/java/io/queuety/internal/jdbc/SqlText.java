package io.queuety.internal.jdbc;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Completes a statement for one database: its hints, its row limits, its clock and its schema. */
record SqlText(Dialect dialect, @Nullable String schema, DatabaseClock clock) {

    private static final Pattern TABLE =
            Pattern.compile("\\bqueuety_(jobs|logs|limits|keys|workers|uniques|windows)\\b");

    String expand(String sql) {
        String own = dialect.withRowLimits(dialect.withHints(sql));
        String timed = own.contains("{now}") ? own.replace("{now}", dialect.now(clock.ahead())) : own;
        return schema == null ? timed : TABLE.matcher(timed).replaceAll(dialect.quoted(schema) + ".$0");
    }
}
