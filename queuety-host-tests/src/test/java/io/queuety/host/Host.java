package io.queuety.host;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.queuety.Job;
import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.Permit;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyRateLimiter;
import io.queuety.QueuetyTemplate;
import io.queuety.RateLimit;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;

/** An application with the starter, one limited handler, and the beans and properties of one test. */
record Host(ConfigurableApplicationContext context) implements AutoCloseable {

    static final Duration PATIENCE = Duration.ofMinutes(1);

    @EnableAutoConfiguration
    static class Application {
        final List<String> greeted = new CopyOnWriteArrayList<>();

        @QueuetyHandler(value = "greet", rateLimit = @RateLimit(max = 100, window = "1h", perKey = true))
        void greet(String name) {
            greeted.add(name);
        }
    }

    static Host start(String url, String... properties) {
        return start(Application.class, url, properties);
    }

    static Host start(Class<?> beans, String url, String... properties) {
        return new Host(new SpringApplicationBuilder(Application.class, beans)
                .registerShutdownHook(false)
                .properties("spring.datasource.url=" + url)
                .run(Stream.of(properties).map("--"::concat).toArray(String[]::new)));
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    QueuetyTemplate queuety() {
        return bean(QueuetyTemplate.class);
    }

    QueuetyJobRepository jobs() {
        return bean(QueuetyJobRepository.class);
    }

    TransactionTemplate transaction() {
        return bean(TransactionTemplate.class);
    }

    Job awaitEnd(long id) {
        return await().atMost(PATIENCE)
                .pollInterval(Duration.ofMillis(20))
                .until(
                        () -> jobs().find(id).orElseThrow(),
                        job -> job.status() != JobStatus.PENDING && job.status() != JobStatus.PROCESSING);
    }

    /** Writes to each of Queuety's tables, outside any transaction of the host's, and sees that the write lasted. */
    void assertQueuetyWorks() {
        QueuetyRateLimiter limiter = queuety().rateLimiter();
        String key = "key " + jobs().count(JobQuery.all());
        JobRequest request = JobRequest.of("greet", key).key(key).unique(key);

        limiter.register("greet", key, 2, Duration.ofHours(1));
        assertThat(awaitEnd(queuety().dispatch(request)).status()).isEqualTo(JobStatus.COMPLETED);
        assertThat(bean(Application.class).greeted).containsOnlyOnce(key);
        try (Permit second = limiter.tryAcquire("greet", key)) {
            assertThat(second.granted()).isTrue();
        }
        assertThat(limiter.isLimited("greet", key)).isTrue();

        long held = queuety().dispatch(request);
        assertThat(queuety().dispatch(request)).isEqualTo(held);
        assertThat(jobs().cancel(JobQuery.all().id(held))).isOne();
        assertThat(awaitEnd(held).status()).isEqualTo(JobStatus.CANCELLED);
    }

    @Override
    public void close() {
        context.close();
    }
}
