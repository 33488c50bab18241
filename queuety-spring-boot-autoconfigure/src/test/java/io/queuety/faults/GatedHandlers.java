package io.queuety.faults;

import io.queuety.JobContext;
import io.queuety.QueuetyHandler;
import io.queuety.RateLimit;
import io.queuety.support.Journal;
import java.nio.file.Path;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;

/** Adds to the workload handlers that run until their worker's gate opens, so that a fault is sure to hit them. */
@Import(Workload.class)
class GatedHandlers {

    private final Journal journal;
    private final JdbcTemplate jdbc;
    private final Gate gate;

    GatedHandlers(Journal journal, JdbcTemplate jdbc, @Value("${faults.gate}") String gate) {
        this.journal = journal;
        this.jdbc = jdbc;
        this.gate = new Gate(Path.of(gate));
    }

    @QueuetyHandler("gated")
    public void gated(JobContext job) {
        journal.record("start", job);
        gate.pass();
        journal.record("end", job);
    }

    @QueuetyHandler(value = "gated_call", rateLimit = @RateLimit(max = 3, window = "5s"))
    public void call(JobContext job) {
        gated(job);
    }

    @QueuetyHandler(value = "gated_charge", transactional = true)
    public void charge(JobContext job) {
        jdbc.update("INSERT INTO effects (job_id) VALUES (?)", job.id());
        gated(job);
    }

    @QueuetyHandler("gated_failure")
    public void failAtFirst(JobContext job) {
        gated(job);
        if (job.attempt() == 1) {
            throw new IllegalStateException("The first attempt fails");
        }
    }
}
