package io.queuety.internal.jdbc;

import io.queuety.internal.store.InvalidSettingsException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.flywaydb.core.api.FlywayException;
import org.flywaydb.core.api.MigrationInfo;
import org.flywaydb.core.api.MigrationState;
import org.flywaydb.core.api.configuration.FluentConfiguration;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.dao.DataAccessException;

/** Creates or checks Queuety's tables. Its Flyway is never a bean, which would switch the host's off, and reads no {@code spring.flyway.*}. */
public final class Migrator {

    private static final Logger log = LoggerFactory.getLogger(Migrator.class);

    private static final int TRIES = 8;

    /** One query for each table, with every column that the engine uses. */
    private static final List<String> PROBES = List.of(
            "SELECT id, handler, queue, priority, job_key, cost, costs, limit_max, limit_window, limit_names, max_attempts, tag, is_unique, expire_after, debounce, batch_id, callback_of, trace, attributes, payload, encrypted_by, created_at FROM queuety_jobs",
            "SELECT id, lane, run_at, first_due_at, put_off_until, order_key, batch_id, callback, lease_id, claimed_at, admitted_at, started_at, reported_cost, finished_at, cost, costs, expire_after, claims, attempts, deferrals, crashes, prefetched, status, blocked_by, aborted, dropped, retried, is_unique, handler, job_key, key_set, key_share, bulk_run, runs_alone, suspended, signalled, error FROM queuety_states",
            "SELECT limit_name, unit, admitted_at, job_id, claim, entry, lease_id, job_key, cost, reported_cost, started_at, runs, estimated, costs FROM queuety_running",
            "SELECT job_id, claim, entry, attempt, limit_name, unit, job_key, key_hash, outcome, given_back, cost, error, started_at, under_way_at, finished_at, job_due_at, job_completed_at, bulk_run, runs, estimated, costs FROM queuety_logs",
            "SELECT job_id, result FROM queuety_results",
            "SELECT name, revision, declaration, declared_by, registered_max, registered_window, paused_until, keys_until, longest_plan, registered_units, turn, sealed_at, seal_breaks, summed_from, summed_until FROM queuety_limits",
            JdbcLimits.KEYS,
            "SELECT id, started_at, expires_at, description FROM queuety_leases",
            "SELECT fingerprint, job_id FROM queuety_uniques",
            "SELECT name, window_length, needed_until FROM queuety_windows",
            "SELECT id, name, created_at, finished_at, cancelled, succeeded, on_success, on_failure, on_finish, incomplete FROM queuety_batches",
            "SELECT batch_id FROM queuety_open_batches",
            "SELECT before_id, job_id, ordinal, met FROM queuety_links",
            "SELECT job_id, name, step_value, saved_at FROM queuety_steps",
            "SELECT job_id, done, total FROM queuety_progress",
            "SELECT name, kind, cron, zone, handler, next_tick, missed_tick, last_tick, last_job, job FROM queuety_schedules",
            "SELECT id, job_id, run_at, cost, costs, attributes, payload FROM queuety_replacements",
            "SELECT job_id, fingerprint, superseded_by FROM queuety_fingerprints",
            "SELECT id, batch_id, job_id FROM queuety_twins",
            "SELECT id, job_id, bulk_run, added_id, fingerprint FROM queuety_additions",
            "SELECT id, job_id, due_at, tries FROM queuety_failures",
            "SELECT limit_name, span, starts_at, job_key, entries, runs, estimated_runs, costs FROM queuety_usage",
            "SELECT name, delivered_at, signal_value FROM queuety_signals",
            "SELECT job_id, ends_at, ended, kind, name, signal_value FROM queuety_waits",
            "SELECT job_id, batch_id FROM queuety_deletions");

    /** The leases of the formats before V3, whose table has another name since. */
    private static final String OLDER_LEASES = "SELECT description FROM queuety_workers WHERE expires_at > {now}";

    private final Database database;

    public Migrator(Database database) {
        this.database = database;
    }

    public void migrate() {
        // Flyway holds two connections at once.
        boolean poolOfOne = database.hasPoolOfOne();
        DataSource dataSource = poolOfOne ? database.sideDataSource() : database.dataSource();
        FluentConfiguration configuration = Flyway.configure(Migrator.class.getClassLoader())
                .dataSource(
                        switch (database.dialect()) {
                            case POSTGRESQL -> new LocalSearchPath(dataSource);
                            case MYSQL, MARIADB -> new CatalogAsSchema(new WholeResults(dataSource));
                            case H2 -> dataSource;
                        })
                .locations("classpath:" + location())
                .failOnMissingLocations(true)
                .table("queuety_schema_history")
                .outputQueryResults(false)
                // The host's tables are there first, and must not pass for ours.
                .baselineOnMigrate(true)
                .baselineVersion("0");
        if (database.schema() != null) {
            configuration.schemas(database.schema());
        }
        for (int tried = 1; ; tried++) {
            refuseBesideOlderWorkers();
            try {
                migrate(configuration);
                database.run(database.oneWriter()::checkAtStart);
                return;
            } catch (FlywayException e) {
                if (poolOfOne && !database.hasSidePool() && e.getCause() instanceof SQLTransientConnectionException) {
                    throw new InvalidSettingsException(
                            "Queuety needs two connections at once to create or update its tables, and the pool has one.",
                            "Set the pool's maximum-pool-size to 2 or more.",
                            e);
                }
                if (tried == TRIES) {
                    throw new InvalidSettingsException(
                            "Queuety could not create or update its tables: "
                                    + NestedExceptionUtils.getMostSpecificCause(e)
                                            .getMessage(),
                            "If this database user may not, have an administrator run " + location()
                                    + "/*.sql from Queuety's jar, and set queuety.schema.mode=validate.",
                            e);
                }
                // Processes that start together race to create the history table, before Flyway has it to lock.
                log.debug("Migrating failed, and is tried again", e);
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(
                        ThreadLocalRandom.current().nextLong(50, 100L * tried)));
            }
        }
    }

    /** Before it fails, it mends the history of a script that was cut off, so that the next try gets on. */
    private void migrate(FluentConfiguration configuration) {
        Flyway flyway = configuration.load();
        try {
            flyway.migrate();
        } catch (FlywayException e) {
            MigrationInfo last = flyway.info().current();
            if (last != null && last.getState() == MigrationState.FAILED) {
                // This database has not rolled it back, and the script goes on from where it was.
                flyway.repair();
            } else if (database.dialect() == Dialect.POSTGRESQL
                    && ifTableExists("SELECT id FROM queuety_leases WHERE 1 = 0")
                            .isPresent()) {
                // The script has committed, and Flyway's note of that has not.
                Flyway.configure(Migrator.class.getClassLoader())
                        .configuration(configuration)
                        .target("3")
                        .skipExecutingMigrations(true)
                        .load()
                        .migrate();
            }
            throw e;
        }
    }

    /** The script refuses too. This comes first, since Flyway would note that try as failed. */
    private void refuseBesideOlderWorkers() {
        List<String> holders = ifTableExists(OLDER_LEASES).orElse(List.of()).stream()
                .map(text -> Json.holder(text, 0).name())
                .toList();
        if (!holders.isEmpty()) {
            throw new InvalidSettingsException(
                    "Queuety has not updated its tables, since processes of an earlier release still hold a lease: "
                            + String.join(", ", holders) + ".",
                    "Stop them, and start this one again. The lease of one that was killed lapses after its queuety.worker.lease.");
        }
    }

    private Optional<List<String>> ifTableExists(String query) {
        try {
            return Optional.of(database.call(session -> session.texts(query)));
        } catch (DataAccessException e) {
            return Optional.empty();
        }
    }

    /** Checks the tables themselves, since an administrator who runs the SQL leaves no Flyway history. */
    public void validate() {
        PROBES.forEach(this::validate);
        if (database.dialect() == Dialect.H2
                && ifTableExists("SELECT id FROM queuety_jobs_v2 WHERE 1 = 0").isPresent()) {
            throw new InvalidSettingsException(
                    "The last update of Queuety's tables was cut off.",
                    "Run its script again, or set queuety.schema.mode=migrate.");
        }
        database.run(database.oneWriter()::checkAtStart);
    }

    private void validate(String probe) {
        try {
            database.call(session -> session.longs(probe + " WHERE 1 = 0"));
        } catch (DataAccessException e) {
            throw new InvalidSettingsException(
                    "Queuety's table " + probe.replaceFirst("(?s).* FROM (\\w+).*", "$1")
                            + " is missing, out of date or not readable: "
                            + e.getMostSpecificCause().getMessage(),
                    "Have an administrator run " + location()
                            + "/*.sql from Queuety's jar, or set queuety.schema.mode=migrate.",
                    e);
        }
    }

    private String location() {
        return "io/queuety/schema/" + database.dialect().name().toLowerCase(Locale.ROOT);
    }
}
