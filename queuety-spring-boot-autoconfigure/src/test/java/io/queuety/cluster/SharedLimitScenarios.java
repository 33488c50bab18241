package io.queuety.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.QueuetyHandler;
import io.queuety.support.Journal;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** One limit for many handlers, and many limits for one. */
interface SharedLimitScenarios extends Scenarios {

    record Handlers(Journal journal) {

        @QueuetyHandler(value = "chat", limits = "together")
        public void chat(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler(value = "embed", limits = "together")
        public void embed(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler(value = "apart-${worker}", limits = "apart")
        public void apart(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler(
                value = "needs-both",
                limits = {"first", "second"})
        public void needsBoth(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler(value = "needs-first", limits = "first")
        public void needsFirst(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler(
                value = "left-right-${worker}",
                limits = {"left", "right"})
        public void leftRight(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }

        @QueuetyHandler(
                value = "right-left-${worker}",
                limits = {"right", "left"})
        public void rightLeft(Call call, JobContext job) throws InterruptedException {
            call.make(journal, job);
        }
    }

    @Test
    default void handlersThatShareALimitKeepItTogetherAndTakeTurns() {
        assertShared("chat", "embed");
    }

    @Test
    default void handlersInDifferentProcessesKeepASharedLimitAndTakeTurns() {
        assertShared("apart-a", "apart-b");
    }

    @Test
    default void aJobRefusedByItsSecondLimitTakesNothingFromItsFirst() {
        cluster().assertOnlyRun(2, cluster().dispatch(20, "needs-both"));

        assertThat(cluster().limiter().status("first").used()).isEqualTo(2);
        cluster().assertOnlyRun(8, cluster().dispatch(20, "needs-first"));
    }

    @Test
    default void handlersThatNameLimitsInOppositeOrdersNeverDeadlock() {
        List<String> handlers = List.of("left-right-a", "right-left-b", "left-right-c", "right-left-c");

        List<Long> ids = cluster().dispatch(400, index -> JobRequest.of(handlers.get(index % 4), Call.QUICK));

        cluster().awaitCompleted(ids);
        cluster().runs(ids).assertWithinLimit(30, Duration.ofMillis(100));
        cluster().runs(ids).assertWithinLimit(20, Duration.ofMillis(50));
        assertThat(cluster()
                        .database()
                        .jdbc()
                        .queryForObject(
                                "SELECT deadlocks FROM pg_stat_database WHERE datname = current_database()",
                                Long.class))
                .isZero();
    }

    /** All jobs of the one are older than all of the other, so without turns it would get 25 ahead. */
    private void assertShared(String one, String other) {
        List<Long> ids = cluster().dispatch(50, index -> JobRequest.of(index < 25 ? one : other, Call.taking(10)));

        cluster().awaitCompleted(ids);

        Runs runs = cluster().runs(ids);
        runs.assertWithinLimit(10, Duration.ofSeconds(1));
        List<String> order = runs.starts().stream()
                .map(start -> ids.indexOf(start.job()) < 25 ? one : other)
                .toList();
        int lead = 0;
        for (String handler : order) {
            lead += handler.equals(one) ? 1 : -1;
            assertThat(Math.abs(lead)).as("one handler's lead in %s", order).isLessThanOrEqualTo(10);
        }
    }
}
