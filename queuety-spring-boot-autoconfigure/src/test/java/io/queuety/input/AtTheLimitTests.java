package io.queuety.input;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Job;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyTemplate;
import io.queuety.support.LeanApplication;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import io.queuety.test.QueuetyTester;
import java.math.BigInteger;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.AfterParameterizedClassInvocation;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;

/** What is just within a limit on input works on every database, also in characters of four bytes. */
@ParameterizedClass
@EnumSource
class AtTheLimitTests {

    private static final String WIDE = "😀";
    private static final String NAME = WIDE.repeat(100);
    private static final String TEXT = WIDE.repeat(255);

    private static ScratchDatabase database;
    private static ConfigurableApplicationContext context;

    @Parameter
    TestDatabase kind;

    private final QueuetyTemplate queuety = context.getBean(QueuetyTemplate.class);
    private final QueuetyJobRepository jobs = context.getBean(QueuetyJobRepository.class);
    private final QueuetyTester tester = context.getBean(QueuetyTester.class);
    private final List<Object> received = context.getBean(Receiver.class).received;

    static class Receiver {
        final List<Object> received = new CopyOnWriteArrayList<>();

        @QueuetyHandler("${receiver}")
        void receive(Object payload) {
            received.add(payload);
        }

        @QueuetyHandler(value = "fail", maxAttempts = 1)
        void fail() {
            Exception error = null;
            for (int causes = 0; causes < 10; causes++) {
                error = new Exception(WIDE.repeat(100_000), error);
            }
            throw new IllegalStateException(error);
        }
    }

    @BeforeParameterizedClassInvocation
    static void start(TestDatabase kind) {
        database = kind.create();
        context = LeanApplication.start(
                Receiver.class,
                database.url(),
                "queuety.worker.enabled=false",
                "receiver=" + NAME,
                "logging.level.io.queuety.internal.worker=off");
    }

    @AfterParameterizedClassInvocation
    static void stop() {
        if (context != null) {
            context.close();
            database.close();
            context = null;
        }
    }

    @BeforeEach
    void reset() {
        tester.reset();
        received.clear();
    }

    @Test
    void theLargestPayloadsArriveWhole() {
        List<Object> payloads = List.of(
                "x".repeat((1 << 20) - "\"\"".length()),
                Excess.nested(200),
                Map.of("k".repeat(100_000), "a long name"),
                BigInteger.TEN.pow(2_000));
        queuety.dispatchAll(
                payloads.stream().map(payload -> JobRequest.of(NAME, payload)).toList());
        assertThat(tester.drain()).allMatch(entry -> entry.error().isEmpty());
        // Not containsExactly, whose message would hold megabytes.
        assertThat(received.equals(payloads)).isTrue();
    }

    @Test
    void aJobWithEverythingAtItsLimitRunsWhenItIsDue() {
        queuety.rateLimiter().register(NAME, TEXT, 1, Duration.ofDays(366));
        long id = queuety.dispatch(JobRequest.of(NAME, "far")
                .queue(NAME)
                .key(TEXT)
                .tag(TEXT)
                .unique(TEXT)
                .cost(1_000_000_000_000L)
                .rateLimit(1, Duration.ofDays(366))
                .delay(Duration.ofDays(36_500)));
        assertThat(tester.drain()).isEmpty();
        Job job = jobs.find(id).orElseThrow();
        assertThat(List.of(job.handler(), job.queue())).containsOnly(NAME);
        assertThat(List.of(job.key().orElseThrow(), job.tag().orElseThrow())).containsOnly(TEXT);

        tester.advance(Duration.ofDays(36_500));
        tester.drain();
        assertThat(received).containsExactly("far");
        assertThat(queuety.rateLimiter().timeUntilAvailable(NAME, TEXT)).isGreaterThan(Duration.ofDays(365));
    }

    @Test
    void aLongErrorIsCut() {
        long id = queuety.dispatch("fail", null);
        tester.drain();
        Job job = jobs.find(id).orElseThrow();
        assertThat(job.status()).isEqualTo(JobStatus.FAILED);
        assertThat(job.error().orElseThrow()).contains(WIDE).hasSizeBetween(7_990, 8_000);
    }
}
