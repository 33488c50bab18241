package io.queuety.sample;

import static java.util.stream.Collectors.joining;

import io.queuety.JobQuery;
import io.queuety.JobStatus;
import io.queuety.LimitStatus;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyRateLimiter;
import io.queuety.sample.standin.StandInProvider;
import java.util.Optional;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.web.server.context.WebServerInitializedEvent;
import org.springframework.context.annotation.Profile;
import org.springframework.context.event.EventListener;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.stereotype.Component;

/** Prints the whole cluster's progress beside the provider's own count, whenever it has changed. */
@Component
@Profile("!worker")
class ConsoleReport {

    private static final Logger log = LoggerFactory.getLogger(ConsoleReport.class);

    private final QueuetyJobRepository jobs;
    private final QueuetyRateLimiter limiter;
    private final Optional<StandInProvider> provider;
    private String last = "";

    ConsoleReport(QueuetyJobRepository jobs, QueuetyRateLimiter limiter, Optional<StandInProvider> provider) {
        this.jobs = jobs;
        this.limiter = limiter;
        this.provider = provider;
    }

    @EventListener
    void announce(WebServerInitializedEvent event) {
        log.info(
                "Dashboard: http://127.0.0.1:{}/actuator/queuety/ui",
                event.getWebServer().getPort());
    }

    @Scheduled(initialDelayString = "2s", fixedRateString = "5s")
    void print() {
        String report = Stream.of("call_openai", "send_email", "count_primes")
                        .map(this::line)
                        .collect(joining())
                + provider.map(it -> "\n  The provider has accepted %d calls and refused %d."
                                .formatted(it.accepted(), it.refused()))
                        .orElse("");
        if (!report.equals(last)) {
            log.info("Progress:{}", report);
            last = report;
        }
    }

    private String line(String handler) {
        JobQuery query = JobQuery.all().handler(handler);
        return "\n  %-12s %4d done %4d waiting   %s"
                .formatted(
                        handler,
                        jobs.count(query.status(JobStatus.COMPLETED)),
                        jobs.count(query.status(JobStatus.PENDING)),
                        use(limiter.status(handler)));
    }

    private static String use(LimitStatus status) {
        return status.limit()
                .map(limit -> "%d of %d used in the last %d s"
                        .formatted(status.used(), limit.max(), limit.window().toSeconds()))
                .orElse("no limit");
    }
}
