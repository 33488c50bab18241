package io.queuety.contract;

import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.AdditionalAnswers.answersWithDelay;
import static org.mockito.AdditionalAnswers.delegatesTo;
import static org.mockito.Mockito.doAnswer;
import static org.mockito.Mockito.doReturn;
import static org.mockito.Mockito.mock;

import io.queuety.Priority;
import io.queuety.internal.claim.ClaimSettings;
import io.queuety.internal.claim.JobClaimer;
import io.queuety.internal.claim.JobClaimerFactory;
import io.queuety.internal.lease.Lease;
import io.queuety.internal.limit.Capacity;
import io.queuety.internal.store.PendingJobs;
import io.queuety.internal.store.Store;
import io.queuety.support.LeanApplication;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Import;

/** The database takes long to list the lanes, as under load or an old snapshot, so a busy worker seldom asks it to. */
class SlowPollTests {

    private static final Capacity ONE_THREAD = new Capacity(1, 1, false);

    private final ScratchDatabase database = TestDatabase.H2.create();
    private App app;
    private JobClaimer claimer;

    @Import(Script.class)
    static class SlowPolls implements BeanPostProcessor {

        final AtomicInteger count = new AtomicInteger();

        @Override
        public Object postProcessAfterInitialization(Object bean, String name) {
            if (!(bean instanceof Store store)) {
                return bean;
            }
            PendingJobs pending = mock(PendingJobs.class, delegatesTo(store.pending()));
            doAnswer(answersWithDelay(200, call -> {
                        count.incrementAndGet();
                        return store.pending().poll();
                    }))
                    .when(pending)
                    .poll();
            Store slow = mock(Store.class, delegatesTo(store));
            doReturn(pending).when(slow).pending();
            return slow;
        }
    }

    @BeforeEach
    void beBusyWithABacklog() {
        app = new App(LeanApplication.start(
                SlowPolls.class, database.url(), "logging.level.root=off", "queuety.worker.enabled=false"));
        app.tester().advance(Duration.ZERO);
        claimer = app.context().getBean(JobClaimerFactory.class).create(new ClaimSettings(Part.HOUR, false, true));
        app.dispatch(100, Part.A);
        for (int round = 0; round < 3; round++) {
            assertThat(claimNext()).isEqualTo("a");
        }
    }

    @AfterEach
    void stop() {
        app.close();
        database.close();
    }

    @Test
    void anUrgentJobThatTheWorkerIsToldOfGoesNext() {
        app.dispatch(Part.C.priority(Priority.URGENT));
        claimer.onNewJobs();

        assertThat(claimNext()).isEqualTo("c");
    }

    @Test
    void aStreamOfDispatchesDoesNotBringTheSlowPollInEveryRound() {
        AtomicInteger polls = app.context().getBean(SlowPolls.class).count;
        polls.set(0);

        for (int round = 0; round < 30; round++) {
            claimer.onNewJobs();
            assertThat(claimNext()).isEqualTo("a");
        }

        assertThat(polls).hasValueLessThan(15);
    }

    private String claimNext() {
        long lease = app.context().getBean(Lease.class).valid().orElseThrow();
        return claimer.claim(ONE_THREAD, lease).claims().get(0).handler();
    }
}
