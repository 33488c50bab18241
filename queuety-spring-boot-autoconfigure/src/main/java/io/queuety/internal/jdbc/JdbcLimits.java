package io.queuety.internal.jdbc;

import io.queuety.Limit;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.limit.Pace;
import io.queuety.internal.limit.QuotaUsage;
import io.queuety.internal.store.Declaration;
import io.queuety.internal.store.Limits;
import io.queuety.internal.store.LockedLimits;
import io.queuety.internal.store.Stamp;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

class JdbcLimits implements Limits {

    private static final String STAMP = "SELECT {now}, COALESCE(SUM(revision), 0) FROM queuety_limits";

    private static final String ALL = """
            SELECT name, revision, declaration, declared_by, registered_max, registered_window, paused_until,
                   keys_until, longest_window, cron_tick
            FROM queuety_limits
            """;

    static final String KEYS = """
            SELECT name, job_key, plan_max, plan_window, paused_until, paced_at, paced_amount FROM queuety_keys
            """;

    private static final String DECLARE = """
            UPDATE queuety_limits
            SET declaration = ?, declared_by = ?, revision = revision + 1, cron_tick = CASE WHEN ? THEN {now} ELSE cron_tick END
            WHERE name = ? AND revision = ?
            """;

    private static final String LOCK_AND_REVISE = "UPDATE queuety_limits SET revision = revision + 1 WHERE name = ?";

    private static final String REGISTER =
            "UPDATE queuety_limits SET registered_max = ?, registered_window = ? WHERE name = ?";

    private static final String REGISTER_KEY =
            "UPDATE queuety_keys SET plan_max = ?, plan_window = ? WHERE name = ? AND job_key = ?";

    private static final String PAUSE =
            "UPDATE queuety_limits SET paused_until = GREATEST(paused_until, ?) WHERE name = ?";

    private static final String PAUSE_KEY =
            "UPDATE queuety_keys SET paused_until = GREATEST(paused_until, ?) WHERE name = ? AND job_key = ?";

    private static final String NOTE_KEY = """
            UPDATE queuety_limits SET keys_until = GREATEST(keys_until, ?), longest_window = GREATEST(longest_window, ?) WHERE name = ?
            """;

    private static final String LAST_KEY_SETTING = """
            SELECT MAX(CASE WHEN plan_max > 0 THEN 9223372036854775807 ELSE paused_until END) FROM queuety_keys WHERE name = ?
            """;

    private static final String LOCK = """
            SELECT name, turn FROM queuety_limits /*! FORCE INDEX (PRIMARY) */ WHERE name IN (?) ORDER BY name FOR UPDATE
            """;

    private static final String SAVE_TURN = "UPDATE queuety_limits SET turn = ? WHERE name = ?";

    private static final String SAVE_PACE =
            "UPDATE queuety_keys SET paced_at = ?, paced_amount = ? WHERE name = ? AND job_key = ?";

    final Database database;

    JdbcLimits(Database database) {
        this.database = database;
    }

    @Override
    public Stamp stamp() {
        return database.call(session -> {
            long asked = System.nanoTime();
            return session.query(
                            STAMP,
                            (row, index) ->
                                    database.clock().stamp(row.getLong(1), row.getLong(2), asked, System.nanoTime()))
                    .get(0);
        });
    }

    @Override
    public List<Row> all() {
        return database.call(JdbcLimits::all);
    }

    static List<Row> all(Session session) throws SQLException {
        return session.query(
                ALL,
                (row, index) -> new Row(
                        row.getString(1),
                        row.getLong(2),
                        Json.declaration(row.getString(3)),
                        row.getLong(4),
                        Rows.limit(row.getLong(5), row.getLong(6)),
                        row.getLong(7),
                        row.getLong(8),
                        row.getLong(9),
                        row.getLong(10)));
    }

    @Override
    public List<KeyRow> keys(Collection<String> names, Collection<String> keys) {
        return database.call(session ->
                session.query(KEYS + "WHERE name IN (?) AND job_key IN (?)", JdbcLimits::keyRow, names, keys));
    }

    @Override
    public boolean declare(String name, @Nullable Row seen, @Nullable Declaration declaration, long declaredBy) {
        if (seen == null) {
            ensure(name);
        }
        // A new schedule must not catch up on ticks from before it was declared.
        boolean newSchedule =
                !schedule(seen == null ? null : seen.declaration()).equals(schedule(declaration));
        return database.call(session -> session.update(
                        DECLARE,
                        declaration == null ? null : Json.of(declaration),
                        declaredBy,
                        newSchedule,
                        name,
                        seen == null ? 1 : seen.revision()))
                == 1;
    }

    @Override
    public void register(String name, @Nullable String key, @Nullable Limit numbers) {
        change(name, session -> {
            if (key == null) {
                session.update(REGISTER, Rows.max(numbers), Rows.window(numbers), name);
            } else if (numbers == null) {
                session.update(REGISTER_KEY, 0, 0, name, key);
                reviewKeys(session, name);
            } else {
                ensureKey(session, name, key);
                session.update(REGISTER_KEY, numbers.max(), Rows.window(numbers), name, key);
                session.update(NOTE_KEY, Micros.NEVER, Rows.window(numbers), name);
            }
        });
    }

    @Override
    public void pause(String name, @Nullable String key, long length) {
        change(name, session -> {
            long until = length == Micros.NEVER ? length : session.now() + length;
            if (key == null) {
                session.update(PAUSE, until, name);
            } else {
                ensureKey(session, name, key);
                session.update(PAUSE_KEY, until, name, key);
                session.update(NOTE_KEY, until, 0L, name);
            }
        });
    }

    @Override
    public void resume(String name, @Nullable String key) {
        change(name, session -> {
            if (key == null) {
                session.update("UPDATE queuety_limits SET paused_until = 0 WHERE name = ?", name);
            } else {
                session.update("UPDATE queuety_keys SET paused_until = 0 WHERE name = ? AND job_key = ?", name, key);
                reviewKeys(session, name);
            }
        });
    }

    @Override
    public void saveTurns(Map<String, Long> turns) {
        turns.forEach((handler, turn) -> database.call(session -> session.update(SAVE_TURN, turn, handler)));
    }

    @Override
    public void savePaces(List<QuotaUsage> paced) {
        for (QuotaUsage usage : paced) {
            String name = usage.quota().name();
            database.run(session -> {
                ensureKey(session, name, paceKey(usage));
                session.update(SAVE_PACE, usage.pace().at(), usage.pace().amount(), name, paceKey(usage));
            });
        }
    }

    /** Takes the clause that says what to do about a lock that is taken. */
    LockedLimits lock(Collection<String> names, String ifTaken) {
        Map<String, Long> turns = new HashMap<>();
        database.call(session -> lockRows(session, names, ifTaken))
                .forEach(row -> turns.put(row.getKey(), row.getValue()));
        return new LockedLimits(turns, stamp());
    }

    List<Map.Entry<String, Long>> lockRows(Session session, Collection<String> names, String ifTaken)
            throws SQLException {
        return session.query(LOCK + ifTaken, JdbcLimits::turn, names);
    }

    static Map.Entry<String, Long> turn(ResultSet row, int index) throws SQLException {
        return Map.entry(row.getString(1), row.getLong(2));
    }

    static String paceKey(QuotaUsage usage) {
        return Objects.requireNonNullElse(usage.quota().key(), "");
    }

    private void ensureKey(Session session, String name, String key) throws SQLException {
        session.insertUnlessPresent(
                database.dialect(), "INSERT INTO queuety_keys (name, job_key) VALUES (?, ?)", "name", name, key);
    }

    private void change(String name, Database.Action change) {
        Database.Work<Boolean> ifPresent = session -> {
            boolean present = session.update(LOCK_AND_REVISE, name) == 1;
            if (present) {
                change.on(session);
            }
            return present;
        };
        while (!database.transaction(ifPresent)) {
            ensure(name);
        }
    }

    private void ensure(String name) {
        database.run(session -> session.insertUnlessPresent(
                database.dialect(), "INSERT INTO queuety_limits (name) VALUES (?)", "name", name));
    }

    private static void reviewKeys(Session session, String name) throws SQLException {
        session.update(
                "UPDATE queuety_limits SET keys_until = ? WHERE name = ?",
                session.longs(LAST_KEY_SETTING, name).get(0),
                name);
    }

    private static String schedule(@Nullable Declaration declaration) {
        Declaration.OfHandler handler = declaration == null ? null : declaration.handler();
        return handler == null || handler.cron() == null ? "" : handler.cron() + handler.zone();
    }

    static KeyRow keyRow(ResultSet row, int index) throws SQLException {
        return new KeyRow(
                row.getString(1),
                row.getString(2),
                Rows.limit(row.getLong(3), row.getLong(4)),
                row.getLong(5),
                new Pace(row.getLong(6), row.getLong(7)));
    }
}
