package io.queuety.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;
import static org.mockito.Mockito.mock;

import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyTemplate;
import io.queuety.autoconfigure.QueuetyAutoConfiguration;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.boot.autoconfigure.AutoConfigurations;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/** One thread runs a careless job, and then another. */
class ThreadStateTests {

    record Jobs(
            PlatformTransactionManager transactions, QueuetyTemplate queuety, CompletableFuture<List<Object>> seen) {

        @QueuetyHandler("careless")
        void careless() {
            MDC.put("tenant", "acme");
            LocaleContextHolder.setLocale(Locale.KOREA);
            RequestContextHolder.setRequestAttributes(mock(RequestAttributes.class));
            SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken("acme", ""));
        }

        @QueuetyHandler(value = "unfinished", maxAttempts = 1)
        void unfinished() {
            transactions.getTransaction(new DefaultTransactionDefinition());
            queuety.dispatch("elsewhere", "undone");
        }

        @QueuetyHandler("next")
        void next() {
            queuety.dispatch("elsewhere", "kept");
            seen.complete(Stream.<Object>of(
                            MDC.get("tenant"),
                            LocaleContextHolder.getLocaleContext(),
                            RequestContextHolder.getRequestAttributes(),
                            SecurityContextHolder.getContext().getAuthentication())
                    .filter(Objects::nonNull)
                    .toList());
        }
    }

    @Test
    void theNextJobFindsNothingOfIt() {
        new ApplicationContextRunner()
                .withConfiguration(AutoConfigurations.of(
                        DataSourceAutoConfiguration.class,
                        DataSourceTransactionManagerAutoConfiguration.class,
                        QueuetyAutoConfiguration.class))
                .withPropertyValues("queuety.worker.threads=1")
                .withBean(CompletableFuture.class, CompletableFuture::new)
                .withBean(Jobs.class)
                .run(context -> {
                    QueuetyJobRepository jobs = context.getBean(QueuetyJobRepository.class);
                    List<Long> ids = context.getBean(QueuetyTemplate.class)
                            .dispatchAll(Stream.of("careless", "unfinished", "next")
                                    .map(name -> JobRequest.of(name, null))
                                    .toList());
                    await().atMost(Duration.ofMinutes(1))
                            .until(() -> jobs.find(ids.get(2)).orElseThrow().status() == JobStatus.COMPLETED);

                    assertThat(context.getBean(Jobs.class).seen()).isCompletedWithValue(List.of());
                    assertThat(jobs.find(ids.get(1)).orElseThrow().error().orElseThrow())
                            .contains("left a transaction open");
                    assertThat(jobs.search(JobQuery.all().handler("elsewhere"), 0, 9))
                            .map(job -> jobs.payload(job.id()).orElseThrow())
                            .containsExactly("\"kept\"");
                });
    }
}
