package io.queuety.internal.jdbc;

import io.queuety.internal.store.Batches;
import io.queuety.internal.store.BulkRuns;
import io.queuety.internal.store.Chains;
import io.queuety.internal.store.Claims;
import io.queuety.internal.store.Counts;
import io.queuety.internal.store.Debounces;
import io.queuety.internal.store.Deletions;
import io.queuety.internal.store.Endings;
import io.queuety.internal.store.FailureOutbox;
import io.queuety.internal.store.Housekeeping;
import io.queuety.internal.store.JobNotes;
import io.queuety.internal.store.JobTable;
import io.queuety.internal.store.JobWaits;
import io.queuety.internal.store.KeptWindows;
import io.queuety.internal.store.KeyLines;
import io.queuety.internal.store.Leases;
import io.queuety.internal.store.PendingJobs;
import io.queuety.internal.store.Reports;
import io.queuety.internal.store.Running;
import io.queuety.internal.store.Schedules;
import io.queuety.internal.store.Searches;
import io.queuety.internal.store.Signals;
import io.queuety.internal.store.Summaries;
import io.queuety.internal.store.Tables;
import io.queuety.internal.store.UniqueIds;
import io.queuety.internal.store.UsageSums;

/** Picks each part's SQL for the database. Making a part costs nothing. */
abstract class JdbcTables implements Tables {

    final Database database;

    JdbcTables(Database database) {
        this.database = database;
    }

    @Override
    public JdbcDispatches dispatches() {
        return switch (database.dialect()) {
            case POSTGRESQL -> new PostgresDispatches(database);
            case MYSQL, MARIADB -> new InnoDbDispatches(database);
            case H2 -> new JdbcDispatches(database);
        };
    }

    @Override
    public UniqueIds uniqueIds() {
        return new JdbcUniqueIds(database);
    }

    @Override
    public PendingJobs pending() {
        return postgres() ? new PostgresPendingJobs(database) : new JdbcPendingJobs(database);
    }

    @Override
    public Claims claims() {
        return postgres() ? new PostgresClaims(database) : new JdbcClaims(database);
    }

    @Override
    public BulkRuns bulkRuns() {
        return new JdbcBulkRuns(database);
    }

    @Override
    public Running running() {
        return postgres() ? new PostgresRunning(database) : new JdbcRunning(database);
    }

    @Override
    public Counts counts() {
        return postgres() ? new PostgresCounts(database) : new JdbcCounts(database);
    }

    @Override
    public Summaries summaries() {
        return new JdbcSummaries(database);
    }

    @Override
    public Reports reports() {
        return new JdbcReports(database);
    }

    @Override
    public Searches searches() {
        return new JdbcSearches(database);
    }

    @Override
    public UsageSums usageSums() {
        return new JdbcUsageSums(database);
    }

    @Override
    public Endings endings() {
        return postgres() ? new PostgresEndings(database) : new JdbcEndings(database);
    }

    @Override
    public JdbcLimits limits() {
        return postgres() ? new PostgresLimits(database) : new JdbcLimits(database);
    }

    @Override
    public KeptWindows keptWindows() {
        return new JdbcKeptWindows(database);
    }

    @Override
    public Leases leases() {
        return new JdbcLeases(database);
    }

    @Override
    public JobTable jobs() {
        return new JdbcJobTable(database);
    }

    @Override
    public JobNotes notes() {
        return new JdbcJobNotes(database);
    }

    @Override
    public JobWaits waits() {
        return new JdbcJobWaits(database);
    }

    @Override
    public Signals signals() {
        return postgres() ? new PostgresSignals(database) : new JdbcSignals(database);
    }

    @Override
    public Batches batches() {
        return new JdbcBatches(database, dispatches());
    }

    @Override
    public Chains chains() {
        return new JdbcChains(database);
    }

    @Override
    public Debounces debounces() {
        return new JdbcDebounces(database);
    }

    @Override
    public KeyLines keyLines() {
        return postgres() ? new PostgresKeyLines(database) : new JdbcKeyLines(database);
    }

    @Override
    public FailureOutbox failures() {
        return new JdbcFailureOutbox(database);
    }

    @Override
    public Schedules schedules() {
        return new JdbcSchedules(database, dispatches());
    }

    @Override
    public Deletions deletions() {
        return new JdbcDeletions(database);
    }

    @Override
    public Housekeeping housekeeping() {
        return new JdbcHousekeeping(database);
    }

    private boolean postgres() {
        return database.dialect() == Dialect.POSTGRESQL;
    }
}
