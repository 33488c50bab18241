package io.queuety.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.queuety.JobStatus;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyTemplate;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import jakarta.annotation.PostConstruct;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executor;
import javax.sql.DataSource;
import org.flywaydb.core.Flyway;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.scheduling.TaskScheduler;
import org.springframework.scheduling.annotation.EnableScheduling;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.transaction.TransactionManager;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.ObjectMapper;

/** The starter works with the host's own arrangements, and changes none of them. */
class GoodGuestTests {

    @AutoClose
    private final ScratchDatabase database = TestDatabase.POSTGRESQL.create();

    @Test
    void itNeedsNeitherActuatorNorWeb() {
        assertThat(List.of(
                        "org.springframework.boot.actuate.endpoint.annotation.Endpoint",
                        "org.springframework.boot.health.contributor.HealthIndicator",
                        "io.micrometer.core.instrument.MeterRegistry",
                        "org.springframework.http.HttpHeaders"))
                .noneMatch(name -> ClassUtils.isPresent(name, null));
        try (Host host = Host.start(database.url())) {
            host.assertQueuetyWorks();
        }
    }

    @Test
    void itAddsNoBeanThatTheHostWouldMistakeForItsOwn() {
        try (Host with = Host.start(Scheduling.class, database.url());
                Host without = Host.start(Scheduling.class, database.url(), "queuety.enabled=false")) {
            for (Class<?> type : List.of(
                    Executor.class,
                    TaskScheduler.class,
                    ObjectMapper.class,
                    Flyway.class,
                    DataSource.class,
                    TransactionManager.class)) {
                assertThat(with.context().getBeanNamesForType(type))
                        .containsExactly(without.context().getBeanNamesForType(type));
            }
        }
    }

    @EnableScheduling
    static class Scheduling {}

    @EnableScheduling
    static class StuckSchedule {
        final CompletableFuture<String> thread = new CompletableFuture<>();
        final CountDownLatch release = new CountDownLatch(1);
        final CountDownLatch ticks = new CountDownLatch(2);

        @Scheduled(initialDelay = 0)
        void holdTheOnlyThread() throws InterruptedException {
            thread.complete(Thread.currentThread().getName());
            release.await();
        }

        @QueuetyHandler(value = "tick", cron = "* * * * * *")
        void tick() {
            ticks.countDown();
        }
    }

    @Test
    void aStuckScheduledMethodStopsNoJobAndNoCron() {
        try (Host host = Host.start(StuckSchedule.class, database.url())) {
            StuckSchedule schedule = host.bean(StuckSchedule.class);
            try {
                assertThat(schedule.thread).succeedsWithin(Host.PATIENCE).isEqualTo("scheduling-1");
                await().atMost(Host.PATIENCE).until(() -> schedule.ticks.getCount() == 0);
                host.assertQueuetyWorks();
            } finally {
                schedule.release.countDown();
            }
        }
    }

    record Parcel(String trackingCode, Instant sentAt) {}

    static class Parcels {
        final CompletableFuture<Parcel> received = new CompletableFuture<>();
        volatile Thread thread;

        @QueuetyHandler("parcel")
        void receive(Parcel parcel) {
            thread = Thread.currentThread();
            received.complete(parcel);
        }
    }

    @Test
    void theHostsJacksonSettingsStayItsOwn() {
        Parcel parcel = new Parcel("Ü-1", Instant.parse("2026-01-02T03:04:05.123456Z"));
        try (Host plain = Host.start(database.url(), "queuety.worker.enabled=false");
                Host host = Host.start(
                        Parcels.class,
                        database.url(),
                        "spring.jackson.property-naming-strategy=SNAKE_CASE",
                        "spring.jackson.serialization.wrap-root-value=true",
                        "spring.jackson.deserialization.fail-on-unknown-properties=true")) {
            assertThat(host.bean(ObjectMapper.class).writeValueAsString(parcel))
                    .startsWith("{\"Parcel\":{\"tracking_code\"");
            long fromAnotherProcess = plain.queuety().dispatch("parcel", parcel);
            assertThat(host.bean(Parcels.class).received)
                    .succeedsWithin(Host.PATIENCE)
                    .isEqualTo(parcel);
            assertThat(host.jobs().payload(host.queuety().dispatch("parcel", parcel)))
                    .isEqualTo(host.jobs().payload(fromAnotherProcess));
        }
    }

    @Test
    void underLazyInitializationJobsRunBeforeAnyoneAsksForABean() {
        Parcel parcel = new Parcel("lazy", Instant.EPOCH);
        try (Host host = Host.start(Parcels.class, database.url(), "spring.main.lazy-initialization=true");
                Host sender =
                        Host.start(database.url(), "queuety.worker.enabled=false", "queuety.schema.mode=validate")) {
            assertThat(sender.awaitEnd(sender.queuety().dispatch("parcel", parcel))
                            .status())
                    .isEqualTo(JobStatus.COMPLETED);
            assertThat(host.bean(Parcels.class).received).isCompletedWithValue(parcel);
        }
    }

    static class Eager {
        private final QueuetyTemplate queuety;
        long id;

        Eager(QueuetyTemplate queuety) {
            this.queuety = queuety;
        }

        @PostConstruct
        void dispatch() {
            id = queuety.dispatch("warm_up", null);
        }

        @QueuetyHandler(value = "warm_up", queue = "chores")
        void warmUp() {}
    }

    @Test
    void aBeanMayDispatchWhileItIsBeingMade() {
        try (Host host = Host.start(Eager.class, database.url(), "queuety.worker.queues=chores")) {
            assertThat(host.awaitEnd(host.bean(Eager.class).id).status()).isEqualTo(JobStatus.COMPLETED);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    @EnabledForJreRange(minVersion = 21)
    void handlersRunOnVirtualThreadsWhereTheHostUsesThem(boolean virtual) {
        try (Host host = Host.start(Parcels.class, database.url(), "spring.threads.virtual.enabled=" + virtual)) {
            host.awaitEnd(host.queuety().dispatch("parcel", new Parcel("thread", Instant.EPOCH)));
            assertThat(host.bean(Parcels.class).thread).hasFieldOrPropertyWithValue("virtual", virtual);
        }
    }
}
