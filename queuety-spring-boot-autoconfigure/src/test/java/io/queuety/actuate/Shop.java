package io.queuety.actuate;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.queuety.CountFrom;
import io.queuety.QueuetyHandler;
import io.queuety.RateLimit;
import io.queuety.autoconfigure.QueuetyActuatorAutoConfiguration;
import io.queuety.autoconfigure.QueuetyGaugesAutoConfiguration;
import io.queuety.support.LeanApplication;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** An application with meters, and a handler for each way of counting. A job fails if its payload is "fail". */
@ImportAutoConfiguration({QueuetyActuatorAutoConfiguration.class, QueuetyGaugesAutoConfiguration.class})
class Shop {

    final Semaphore door = new Semaphore(0);

    static ConfigurableApplicationContext start(String url, String... properties) {
        Stream<String> shared = Stream.of(
                "logging.level.root=off",
                "queuety.defaults.max-attempts=1",
                "queuety.limits.tokens.max=100",
                "queuety.limits.tokens.window=1h",
                "queuety.limits.tokens.weighted=true");
        return LeanApplication.start(
                Shop.class, url, Stream.concat(shared, Stream.of(properties)).toArray(String[]::new));
    }

    @Bean
    static MeterRegistry registry() {
        return new SimpleMeterRegistry();
    }

    @QueuetyHandler(value = "plain", rateLimit = @RateLimit(max = 3, window = "1h"), limits = "tokens")
    void plain(String payload) {
        obey(payload);
    }

    @QueuetyHandler(
            value = "strict",
            rateLimit = @RateLimit(max = 3, window = "1h", countFailures = true, countFrom = CountFrom.START),
            limits = "tokens")
    void strict(String payload) {
        obey(payload);
    }

    @QueuetyHandler(value = "keyed", queue = "tenants", rateLimit = @RateLimit(max = 2, window = "1h", perKey = true))
    void keyed(String payload) {
        obey(payload);
    }

    @QueuetyHandler(value = "slow", concurrency = 2)
    void slow() throws InterruptedException {
        door.acquire();
    }

    private static void obey(String payload) {
        if (payload.equals("fail")) {
            throw new IllegalStateException(payload);
        }
    }
}
