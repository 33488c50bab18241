package io.queuety.upgrade;

import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyTemplate;
import io.queuety.support.Journal;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.annotation.Import;

/** What the baseline's JVM runs. It fills an empty database, and records what it sees and which jar it has. */
@Import(UpgradeHandlers.class)
record BaselineApplication(QueuetyTemplate queuety, QueuetyJobRepository jobs, Journal journal)
        implements ApplicationRunner {

    @Override
    public void run(ApplicationArguments arguments) {
        journal.record("jar", ClassPaths.queuety().toString());
        if (journal.facts("inventory").isEmpty()) {
            new Filler(queuety, jobs, journal).fill();
        }
        new Inventory(jobs, queuety.rateLimiter()).lines().forEach(line -> journal.record("inventory", line));
    }
}
