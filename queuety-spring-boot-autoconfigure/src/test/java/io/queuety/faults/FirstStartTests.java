package io.queuety.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobStatus;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyTemplate;
import io.queuety.RateLimit;
import io.queuety.support.LeanApplication;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

/** Four applications start at once on an empty database. */
class FirstStartTests {

    private static final int APPLICATIONS = 4;
    private static final Phaser STARTING_LINE = new Phaser(APPLICATIONS);

    @OnEachServer
    void allComeUp(TestDatabase kind) {
        for (int round = 0; round < Integer.getInteger("faults.rounds", 1); round++) {
            try (ScratchDatabase database = kind.create()) {
                List<CompletableFuture<ConfigurableApplicationContext>> starts = IntStream.range(0, APPLICATIONS)
                        .mapToObj(earlier -> start(database, earlier))
                        .toList();
                try {
                    starts.stream().map(CompletableFuture::join).forEach(FirstStartTests::assertWorks);
                } finally {
                    starts.stream()
                            .map(start -> start.exceptionally(failed -> null).join())
                            .filter(Objects::nonNull)
                            .forEach(ConfigurableApplicationContext::close);
                }
            }
        }
    }

    private static CompletableFuture<ConfigurableApplicationContext> start(ScratchDatabase database, int earlier) {
        // Each start first sets up this JVM's logging, which two must not do at once.
        Rig.await("the earlier applications").until(() -> STARTING_LINE.getArrivedParties() == earlier);
        return CompletableFuture.supplyAsync(
                () -> LeanApplication.start(Application.class, database.url()), task -> new Thread(task).start());
    }

    private static void assertWorks(ConfigurableApplicationContext application) {
        long id = application.getBean(QueuetyTemplate.class).dispatch("greet", null);
        QueuetyJobRepository jobs = application.getBean(QueuetyJobRepository.class);
        Rig.await("job " + id)
                .untilAsserted(
                        () -> assertThat(jobs.find(id).orElseThrow().status()).isEqualTo(JobStatus.COMPLETED));
    }

    static class Application {

        /** Holds each application back until all have a pool, so that their migrations really race. */
        @Bean
        static BeanPostProcessor startingLine() {
            return new BeanPostProcessor() {
                @Override
                public Object postProcessAfterInitialization(Object bean, String name) {
                    if (bean instanceof DataSource) {
                        STARTING_LINE.arriveAndAwaitAdvance();
                    }
                    return bean;
                }
            };
        }

        @QueuetyHandler(value = "greet", rateLimit = @RateLimit(max = 10, window = "1s"))
        public void greet() {}
    }
}
