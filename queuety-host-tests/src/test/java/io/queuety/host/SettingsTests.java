package io.queuety.host;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.Permit;
import io.queuety.QueuetyRateLimiter;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.ConfigurableEnvironment;
import org.springframework.core.env.PropertySource;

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
