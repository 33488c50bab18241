package io.queuety.web;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyTemplate;
import io.queuety.browser.Browser;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.Claims;
import io.queuety.internal.store.Leases;
import io.queuety.internal.store.Store;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** The dashboard of a host without a worker, so that nothing rescues a job before the test starts one. */
class LostWorkerDashboardTests {

    @AutoClose
    private final Browser browser = new Browser();

    @Test
    void aProcessingJobIsShownToHaveLostItsWorkerAndThenWhenItWasRescued() {
        try (ScratchDatabase database = TestDatabase.H2.create();
                ConfigurableApplicationContext host = Host.start(
                        DefaultDashboardTests.Open.class,
                        "spring.datasource.url=" + database.url(),
                        "management.endpoints.web.exposure.include=queuety",
                        "queuety.worker.enabled=false")) {
            String dashboard = Host.origin(host, "server") + "/actuator/queuety/ui";
            Store store = host.getBean(Store.class);
            long id = host.getBean(QueuetyTemplate.class).dispatch("transcribe", "tape");
            long other = host.getBean(QueuetyTemplate.class).dispatch("transcribe", "tape");
            long lease = claimAs("killed", id, store);
            claimAs("alive", other, store);

            browser.open(dashboard + "#/jobs/" + id);
            browser.sees(".heading", "Job " + id, "Processing");
            assertThat(browser.find("main").getText()).doesNotContainIgnoringCase("lost");

            long lapsed = store.limits().stamp().now();
            database.jdbc().update("UPDATE queuety_leases SET expires_at = ? WHERE id = ?", lapsed, lease);

            browser.sees(".heading", "Lost its worker");
            browser.sees(".stuck", "Its worker was lost", "It is rescued once another worker has been running");
            seesTime(".stuck time", Micros.instant(lapsed));
            browser.screenshot("lost-worker");

            browser.open(dashboard + "#/");
            browser.sees(".stuck", "The worker killed was lost", "are rescued once another worker has been running");
            seesTime(".stuck time", Micros.instant(lapsed));
            browser.click("processing");
            browser.sees(rowOf(id), "Lost its worker");
            browser.sees(rowOf(other), "Processing");
            browser.click("#" + id);
            browser.sees(".heading", "Job " + id, "Lost its worker");

            try (ConfigurableApplicationContext rescuer = Host.start(
                    "spring.datasource.url=" + database.url(),
                    "spring.main.web-application-type=none",
                    "queuety.defaults.backoff=10ms",
                    "queuety.worker.lease=2s")) {
                browser.sees(".heading", "Completed");
                browser.sees(".runs:not(.steps) > li:last-child header", "Attempt 1", "Lost", ", rescued ");
                seesTime(
                        ".runs:not(.steps) > li:last-child time + time",
                        host.getBean(QueuetyJobRepository.class).log(id).get(0).finishedAt());
                assertThat(browser.find("main").getText()).doesNotContain("Lost its worker", "Its worker was lost");
                browser.screenshot("rescued");
            }
            assertThat(browser.errors()).isEmpty();
        }
    }

    /** Claims a job as a worker of this name would, and returns that worker's lease. */
    private static long claimAs(String worker, long job, Store store) {
        Leases.Holder holder = new Leases.Holder(worker, 1, Set.of("transcribe"), Set.of(), 1, Map.of(), Set.of());
        long lease = store.leases().take(holder, Micros.of(Duration.ofHours(1)));
        Claims.Claimant claimant =
                new Claims.Claimant(lease, store.limits().stamp().now(), Set.of());
        store.inTransaction(tx -> tx.claims().claim(List.of(job), claimant));
        return lease;
    }

    private static String rowOf(long job) {
        return "tr:has(a[href='#/jobs/" + job + "'])";
    }

    private void seesTime(String selector, Instant instant) {
        Browser.eventually(() ->
                assertThat(browser.find(selector).getDomAttribute("datetime")).isEqualTo(instant.toString()));
    }
}
