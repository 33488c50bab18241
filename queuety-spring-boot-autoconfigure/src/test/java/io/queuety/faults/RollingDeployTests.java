package io.queuety.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Job;
import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.QueuetyHandler;
import io.queuety.RateLimit;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import io.queuety.support.Spans;
import io.queuety.support.TestDatabase;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.context.ConfigurableApplicationContext;

/** Two versions of an application run side by side, and the old one is shut down while it is busy. */
class RollingDeployTests {

    private static final Duration WINDOW = Duration.ofSeconds(1);

    @Test
    void noJobFailsOrUsesAnAttempt() throws Exception {
        try (Rig rig = new Rig(TestDatabase.POSTGRESQL.create())) {
            ConfigurableApplicationContext old = rig.local(Old.class, "old", rig.database);
            long added = rig.dispatch("added", null);
            long interrupted = rig.dispatch("report", null);
            rig.dispatch(10, JobRequest.of("order", new NewOrder("tea", 2, "gift")));
            rig.awaitFacts("old order", 10);
            rig.awaitFacts("report", 1);
            assertThat(rig.job(added)).returns(JobStatus.PENDING, Job::status).returns(0, Job::attempts);

            rig.local(New.class, "new", rig.database);
            Fact deployed = rig.journal.record("deployed", "");
            rig.dispatch(10, JobRequest.of("order", new OldOrder("tea", "fax")));
            rig.awaitFacts("end", 21);
            old.close();
            long removed = rig.queuety().dispatch("removed", null);
            rig.dispatch(5, JobRequest.of("order", new OldOrder("tea", "fax")));

            assertThat(rig.accepted())
                    .allSatisfy(id ->
                            assertThat(rig.awaitStatus(id, JobStatus.COMPLETED)).returns(1, Job::attempts));
            assertThat(rig.jobs().log(interrupted)).hasSize(2);
            assertThat(rig.job(removed)).returns(JobStatus.PENDING, Job::status).returns(0, Job::attempts);
            List<Fact> orders = rig.journal.facts("old order", "new order");
            Spans.assertWithinLimit(orders, 10, WINDOW);
            // The new version's lower limit binds the old worker too.
            Spans.assertWithinLimit(
                    orders.stream()
                            .filter(order -> order.nanos() > deployed.nanos())
                            .toList(),
                    5,
                    WINDOW);
        }
    }

    record OldOrder(String item, String channel) {}

    /** Drops a field, and adds a primitive and a text. */
    record NewOrder(String item, int quantity, String note) {}

    record Old(Journal journal) {

        @QueuetyHandler(value = "order", rateLimit = @RateLimit(max = 10, window = "1s"))
        public void order(OldOrder order, JobContext job) {
            assertThat(order.item()).isEqualTo("tea");
            journal.record("old order", job);
            journal.record("end", job);
        }

        @QueuetyHandler(value = "report", maxAttempts = 1)
        public void report(JobContext job) throws InterruptedException {
            journal.record("report", job);
            Thread.sleep(Long.MAX_VALUE);
        }

        @QueuetyHandler("removed")
        public void removed(JobContext job) {
            journal.record("end", job);
        }
    }

    record New(Journal journal) {

        @QueuetyHandler(value = "order", rateLimit = @RateLimit(max = 5, window = "1s"))
        public void order(NewOrder order, JobContext job) {
            assertThat(order.item()).isEqualTo("tea");
            journal.record("new order", job);
            journal.record("end", job);
        }

        @QueuetyHandler(value = "report", maxAttempts = 1)
        public void report(JobContext job) {
            journal.record("report", job);
        }

        @QueuetyHandler("added")
        public void added(JobContext job) {
            journal.record("end", job);
        }
    }
}
