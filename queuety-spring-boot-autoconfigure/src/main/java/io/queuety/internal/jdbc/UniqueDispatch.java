package io.queuety.internal.jdbc;

import io.queuety.internal.store.Dispatches.Stored;
import io.queuety.internal.store.NewJob;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Keeps duplicates out, with a table of its own: a dispatch that finds one locks only that row, so it holds up no
 * claim, and the job that it found does not start until the dispatch has committed.
 */
final class UniqueDispatch {

    /** Inserts jobs, and returns their ids in order. */
    interface Inserter {
        List<Long> insert(List<NewJob> jobs) throws SQLException;
    }

    private static final long UNBOUND = 0;
    private static final String INSERT = "INSERT INTO queuety_uniques (fingerprint, job_id) VALUES (?, 0)";
    private static final String FIND = "SELECT job_id FROM queuety_uniques WHERE fingerprint = ?";
    private static final String BIND = "UPDATE queuety_uniques SET job_id = ? WHERE fingerprint = ?";

    private static final String HAS_ENDED =
            "SELECT id FROM queuety_jobs WHERE id = ? AND is_unique AND finished_at IS NOT NULL";
    private static final String UNBIND = "UPDATE queuety_uniques SET job_id = 0 WHERE fingerprint = ? AND job_id = ?";

    private final Dialect dialect;

    UniqueDispatch(Dialect dialect) {
        this.dialect = dialect;
    }

    List<Stored> store(Session session, List<NewJob> jobs, Inserter inserter) throws SQLException {
        Map<String, Long> owners = new HashMap<>();
        // In one order, or two batches could deadlock.
        for (String fingerprint : jobs.stream()
                .map(UniqueDispatch::fingerprint)
                .flatMap(Optional::stream)
                .sorted()
                .distinct()
                .toList()) {
            owners.put(fingerprint, lock(session, fingerprint));
        }
        Set<String> taken = new HashSet<>();
        List<NewJob> fresh = jobs.stream()
                .filter(job -> fingerprint(job)
                        .map(print -> owners.getOrDefault(print, UNBOUND) == UNBOUND && taken.add(print))
                        .orElse(true))
                .toList();
        Iterator<Long> ids = inserter.insert(fresh).iterator();
        List<Stored> stored = new ArrayList<>();
        for (NewJob job : jobs) {
            Optional<String> fingerprint = fingerprint(job);
            long owner = fingerprint.map(owners::get).orElse(UNBOUND);
            long id = owner == UNBOUND ? ids.next() : owner;
            if (owner == UNBOUND && fingerprint.isPresent()) {
                session.update(BIND, id, fingerprint.get());
                owners.put(fingerprint.get(), id);
            }
            stored.add(new Stored(id, owner == UNBOUND));
        }
        return stored;
    }

    private static Optional<String> fingerprint(NewJob job) {
        return Optional.ofNullable(job.uniqueId()).map(id -> Hashes.fingerprint(job.handler(), id));
    }

    /** Locks a fingerprint's row, new or not, and returns its job. */
    private long lock(Session session, String fingerprint) throws SQLException {
        while (true) {
            session.insertUnlessPresent(dialect, INSERT, "job_id", fingerprint);
            // Empty if its job has just started.
            for (long owner : session.longs(
                    FIND + (dialect == Dialect.POSTGRESQL ? " FOR KEY SHARE" : " FOR UPDATE"), fingerprint)) {
                if (owner == UNBOUND || session.longs(HAS_ENDED, owner).isEmpty()) {
                    return owner;
                }
                // The job ended while another dispatch held its id, so its row could not be removed then.
                session.update(UNBIND, fingerprint, owner);
            }
        }
    }
}
