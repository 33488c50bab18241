package io.queuety.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobHandler;
import io.queuety.Permit;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyRateLimiter;
import io.queuety.RateLimit;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;
import org.springframework.resilience.annotation.Retryable;

/** A setting takes effect wherever it comes from, or the log says that it does not. */
@ExtendWith(OutputCaptureExtension.class)
class SettingsTests {

    @AutoClose
    private final ScratchDatabase database = TestDatabase.H2.create();

    static class Vault {
        @Bean
        static BeanFactoryPostProcessor vault(ConfigurableEnvironment environment) {
            return beans -> environment.getPropertySources().addFirst(new PropertySource<>("vault") {
                @Override
                public Object getProperty(String name) {
                    return name.equals("queuety.handlers.greet.rate-limit.max") ? "1" : null;
                }
            });
        }
    }

    @Test
    void aLimitFromASourceThatCannotListItsNamesHolds() {
        try (Host host = Host.start(Vault.class, database.url())) {
            QueuetyRateLimiter limiter = host.queuety().rateLimiter();
            try (Permit first = limiter.tryAcquire("greet", "Ada")) {
                assertThat(first.granted()).isTrue();
            }
            assertThat(limiter.isLimited("greet", "Ada")).isTrue();
        }
    }

    @Import(RetryingClass.class)
    static class Retrying {
        @Retryable
        @QueuetyHandler(value = "own_limit", rateLimit = @RateLimit(max = 1, window = "1h"))
        public void ownLimit() {}

        @Retryable
        @QueuetyHandler(value = "no_rate", concurrency = 1)
        public void noRate() {}
    }

    @org.springframework.retry.annotation.Retryable
    @QueuetyHandler(value = "named_limit", limits = "mail")
    static class RetryingClass implements JobHandler<String> {
        @Override
        public void handle(String payload, JobContext job) {}
    }

    @Test
    void retriesThatARateLimitCannotCountAreReported(CapturedOutput console) {
        Host.start(Retrying.class, database.url(), "queuety.limits.mail.max=1", "queuety.limits.mail.window=1h")
                .close();

        assertThat(console)
                .containsPattern("WARN.*'own_limit' has a rate limit and @Retryable")
                .containsPattern("WARN.*'named_limit' has a rate limit and @Retryable")
                .doesNotContain("'no_rate' has", "'greet' has");
    }

    @Test
    void settingsThatAreLikelyMistakesAreReported(CapturedOutput console) {
        try (Host host = Host.start(
                database.url(),
                "spring.queuety.handlers.greet.concurrency=1",
                "queuety.handlers.greet.rate-limit.window=1M")) {
            assertThat(console)
                    .containsPattern("WARN.*spring.queuety.handlers.greet.concurrency .*has no effect")
                    .containsPattern("WARN.*rate-limit.window .*means minutes, not months");
            host.assertQueuetyWorks();
        }
    }
}
