package io.queuety.upgrade;

import io.queuety.Job;
import io.queuety.JobQuery;
import io.queuety.LimitStatus;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyRateLimiter;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** What a release's API shows of the stored jobs and limits, as lines to compare. The calls, which go on, are left out. */
record Inventory(QueuetyJobRepository jobs, QueuetyRateLimiter limiter) {

    List<String> lines() {
        Stream<String> jobLines = Stream.of("ship", "mail", "prompt", "export")
                .flatMap(handler -> jobs.search(JobQuery.all().handler(handler), 0, 100).stream())
                .sorted(Comparator.comparingLong(Job::id))
                .map(job -> job + " " + jobs.payload(job.id()) + " " + jobs.log(job.id()));
        Stream<String> limitLines = Stream.of(
                        limiter.status("mail"),
                        limiter.status("export"),
                        limiter.status("ship", "backing-off"),
                        limiter.status("tokens", "web"),
                        limiter.status("tokens", Filler.PLANNED_KEY),
                        limiter.status("tokens", Filler.PAUSED_KEY))
                .map(Inventory::line);
        return Stream.concat(jobLines, limitLines).toList();
    }

    private static String line(LimitStatus status) {
        return "%s: limit %s, registered %s, used %d, running %d, paused %s"
                .formatted(
                        status.name(),
                        status.limit().map(limit -> limit.max() + " per " + limit.window()),
                        status.registered(),
                        status.used(),
                        status.running(),
                        status.paused());
    }
}
