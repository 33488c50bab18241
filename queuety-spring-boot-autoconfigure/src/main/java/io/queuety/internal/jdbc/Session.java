package io.queuety.internal.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.dao.DuplicateKeyException;
import org.springframework.jdbc.core.RowMapper;
import org.springframework.util.ClassUtils;

/** Statements on one connection. Unlike {@code JdbcTemplate}, it never logs a parameter, which may be a payload. */
final class Session {

    private static final boolean POSTGRES_DRIVER =
            ClassUtils.isPresent("org.postgresql.jdbc.PgConnection", Session.class.getClassLoader());

    private static final int ROWS_A_STATEMENT = 1_000;

    /** Reads the results of several queries, in order. */
    interface ResultsReader<T> {
        T read(Iterator<ResultSet> results) throws SQLException;
    }

    private final Connection connection;
    private final UnaryOperator<String> expand;
    private final IntSupplier secondsLeft;
    private List<String> preamble = List.of();

    Session(Connection connection, UnaryOperator<String> expand) {
        this(connection, expand, () -> 0);
    }

    /** Takes how long each statement may run, where 0 leaves that to the driver. */
    Session(Connection connection, UnaryOperator<String> expand, IntSupplier secondsLeft) {
        this.connection = connection;
        this.expand = expand;
        this.secondsLeft = secondsLeft;
    }

    Connection connection() {
        return connection;
    }

    /** Sends these statements ahead of the next query or update, in its round trip. */
    void precedeWith(List<String> statements) {
        preamble = statements;
    }

    <T> List<T> query(String sql, RowMapper<T> mapper, @Nullable Object... args) throws SQLException {
        try (PreparedStatement statement = prepare(sql, args)) {
            execute(statement);
            return rows(statement.getResultSet(), mapper);
        }
    }

    /** Sends several queries in one round trip. Outside a transaction, they commit together. */
    <T> T together(List<String> queries, ResultsReader<T> reader, Object... args) throws SQLException {
        try (PreparedStatement statement = prepare(String.join(";", queries), args)) {
            execute(statement);
            List<ResultSet> results = new ArrayList<>();
            do {
                results.add(statement.getResultSet());
            } while (statement.getMoreResults(Statement.KEEP_CURRENT_RESULT));
            return reader.read(results.iterator());
        }
    }

    List<Long> longs(String sql, @Nullable Object... args) throws SQLException {
        return query(sql, (row, index) -> row.getLong(1), args);
    }

    List<String> texts(String sql, @Nullable Object... args) throws SQLException {
        return query(sql, (row, index) -> row.getString(1), args);
    }

    long now() throws SQLException {
        return longs("SELECT {now}").get(0);
    }

    int update(String sql, @Nullable Object... args) throws SQLException {
        try (PreparedStatement statement = prepare(sql, args)) {
            execute(statement);
            return statement.getUpdateCount();
        }
    }

    /** Commits some inserts together, unless a transaction is open anyway. They lock nothing that anyone waits for. */
    <T> T atomically(Database.Work<T> work) throws SQLException {
        return connection.getAutoCommit() ? Transactions.committing(this, work) : work.on(this);
    }

    /** Inserts rows in one statement, whose text ends with {@code VALUES}. */
    void insert(String sql, List<List<?>> rows) throws SQLException {
        if (!rows.isEmpty()) {
            update(sql + String.join(", ", Collections.nCopies(rows.size(), "(?)")), rows.toArray());
        }
    }

    /** Inserts as {@link #insert} does, in as many statements as the drivers' limits on parameters need. */
    void insertMany(String sql, List<List<?>> rows) throws SQLException {
        for (int from = 0; from < rows.size(); from += ROWS_A_STATEMENT) {
            insert(sql, rows.subList(from, Math.min(rows.size(), from + ROWS_A_STATEMENT)));
        }
    }

    /** Has statements fail rather than wait for a lock for more than a moment. The session must be in a transaction. */
    Undo withoutPatience(Dialect dialect) throws SQLException {
        if (dialect == Dialect.POSTGRESQL) {
            update("SET LOCAL lock_timeout = 100");
            return () -> {};
        }
        String set = dialect.innoDb() ? "SET SESSION innodb_lock_wait_timeout = " : "SET LOCK_TIMEOUT ";
        long before = longs(dialect.innoDb() ? "SELECT @@SESSION.innodb_lock_wait_timeout" : "SELECT LOCK_TIMEOUT()")
                .get(0);
        // InnoDB counts in seconds, and MySQL takes no less than one.
        update(set + (dialect.innoDb() ? 1 : 100));
        return () -> update(set + before);
    }

    /** Inserts rows that differ only in their arguments, and returns their ids in order. */
    List<Long> insertForIds(String sql, List<Object[]> rows) throws SQLException {
        if (!preamble.isEmpty()) {
            update("SELECT 1");
        }
        try (PreparedStatement statement =
                connection.prepareStatement(expand.apply(filled(sql, rows.get(0))), new String[] {"id"})) {
            for (Object[] row : rows) {
                bind(statement, row);
                statement.addBatch();
            }
            applyTimeout(statement);
            statement.executeBatch();
            return rows(statement.getGeneratedKeys(), (row, index) -> row.getLong(1));
        }
    }

    /** Runs one statement for each row of arguments, as a batch. */
    void updateEach(String sql, List<Object[]> rows) throws SQLException {
        if (!preamble.isEmpty()) {
            update("SELECT 1");
        }
        try (PreparedStatement statement = connection.prepareStatement(expand.apply(sql))) {
            for (Object[] row : rows) {
                bind(statement, row);
                statement.addBatch();
            }
            statement.executeBatch();
        }
    }

    long insertForId(String sql, @Nullable Object... args) throws SQLException {
        return insertForIds(sql, List.<Object[]>of(args)).get(0);
    }

    /** Inserts a row unless its primary key is taken, which must not spoil the transaction. Takes any of its columns. */
    void insertUnlessPresent(Dialect dialect, String sql, String column, Object... args) throws SQLException {
        try {
            update(
                    sql
                            + switch (dialect) {
                                case POSTGRESQL -> " ON CONFLICT DO NOTHING";
                                // INSERT IGNORE takes a shared lock, and two who then write would deadlock.
                                case MYSQL, MARIADB -> " ON DUPLICATE KEY UPDATE " + column + " = " + column;
                                case H2 -> "";
                            },
                    args);
        } catch (SQLException e) {
            if (!(Database.translate(e) instanceof DuplicateKeyException)) {
                throw e;
            }
        }
    }

    private PreparedStatement prepare(String sql, @Nullable Object[] args) throws SQLException {
        String text = IndexLock.withTimeout(expand.apply(filled(sql, args)), secondsLeft.getAsInt());
        PreparedStatement statement = preamble.isEmpty()
                ? connection.prepareStatement(text)
                : prepareTogether(String.join(";", preamble) + ";" + text);
        // With its maxRows option, MySQL's driver would silently drop rows.
        if (statement.getMaxRows() != 0) {
            statement.setMaxRows(0);
        }
        bind(statement, args);
        return statement;
    }

    private PreparedStatement prepareTogether(String statements) throws SQLException {
        return POSTGRES_DRIVER
                ? ForcedBinary.prepareWithout(connection, statements)
                : connection.prepareStatement(statements);
    }

    private void execute(PreparedStatement statement) throws SQLException {
        int skipped = preamble.size();
        preamble = List.of();
        applyTimeout(statement);
        statement.execute();
        for (int i = 0; i < skipped; i++) {
            statement.getMoreResults();
        }
    }

    private void applyTimeout(PreparedStatement statement) throws SQLException {
        int seconds = secondsLeft.getAsInt();
        if (seconds > 0) {
            statement.setQueryTimeout(seconds);
        }
    }

    /** Gives each collection as many markers as it has values. */
    private static String filled(String sql, @Nullable Object[] args) {
        StringBuilder filled = new StringBuilder();
        int copied = 0;
        int marker = -1;
        for (Object arg : args) {
            marker = sql.indexOf('?', marker + 1);
            if (arg instanceof Collection<?> values) {
                filled.append(sql, copied, marker)
                        .append(values.isEmpty() ? "NULL" : "?" + ", ?".repeat(values.size() - 1));
                copied = marker + 1;
            }
        }
        return copied == 0 ? sql : filled.append(sql, copied, sql.length()).toString();
    }

    private static void bind(PreparedStatement statement, @Nullable Object[] args) throws SQLException {
        int index = 0;
        for (Object arg : args) {
            if (arg instanceof Collection<?> values) {
                for (Object value : values) {
                    statement.setObject(++index, value);
                }
            } else {
                statement.setObject(++index, arg);
            }
        }
    }

    private static <T> List<T> rows(ResultSet results, RowMapper<T> mapper) throws SQLException {
        try (results) {
            List<T> rows = new ArrayList<>();
            while (results.next()) {
                rows.add(mapper.mapRow(results, rows.size()));
            }
            return rows;
        }
    }
}
