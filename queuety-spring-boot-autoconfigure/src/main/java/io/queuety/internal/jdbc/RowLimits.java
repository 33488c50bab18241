package io.queuety.internal.jdbc;

import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Words a query's {@code LIMIT} so that it means the same under every setting of the connection. */
final class RowLimits {

    private static final Pattern LIMIT_AND_OFFSET = Pattern.compile("\\bLIMIT (\\?|\\d+) OFFSET (\\d+)");
    private static final Pattern LIMIT = Pattern.compile("\\bLIMIT (\\?|\\d+)");

    /** The number that MySQL and MariaDB plan for as they do for no limit. */
    private static final String ALL_ROWS = " LIMIT 18446744073709551615 ";

    private RowLimits() {}

    /** Uses the standard's words, since several of H2's modes lack {@code LIMIT}. */
    static String standard(String sql) {
        if (!sql.contains("LIMIT ")) {
            return sql;
        }
        String paged = LIMIT_AND_OFFSET.matcher(sql).replaceAll("OFFSET $2 ROWS LIMIT $1");
        return LIMIT.matcher(paged).replaceAll("FETCH FIRST $1 ROWS ONLY");
    }

    /** Asks for all rows where a query names no limit, since {@code sql_select_limit} would silently drop some. */
    static String explicit(String sql) {
        if (!sql.startsWith("SELECT ") || sql.lastIndexOf("LIMIT ") > sql.lastIndexOf(')')) {
            return sql;
        }
        int lock = Stream.of("FOR UPDATE", "FOR SHARE", "LOCK IN SHARE MODE")
                .mapToInt(sql::lastIndexOf)
                .filter(start -> start > sql.lastIndexOf(')'))
                .findFirst()
                .orElse(sql.length());
        return sql.substring(0, lock) + ALL_ROWS + sql.substring(lock);
    }
}
