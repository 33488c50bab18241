package io.queuety.clients;

import io.queuety.LogEntry;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyRateLimiter;
import io.queuety.QueuetyTemplate;
import io.queuety.clients.standin.Account;
import io.queuety.clients.standin.Api;
import io.queuety.clients.standin.Meter;
import io.queuety.clients.standin.StandIn;
import io.queuety.support.LeanApplication;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import io.queuety.test.QueuetyTester;
import java.time.Duration;
import java.util.Map;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.Timeout;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;

/** An application with the limit {@code api}, a client that is held to it, and that client's stand-in. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@Timeout(30)
abstract class ClientFixture {

    static final Duration HOUR = Duration.ofHours(1);

    /** Runs what the test gives it, under the limit or not. */
    static class Handlers {

        Runnable work = () -> {};

        @QueuetyHandler(value = "limited", limits = "api")
        public void limited() {
            work.run();
        }

        @QueuetyHandler("unlimited")
        public void unlimited() {
            work.run();
        }
    }

    StandIn standIn;
    Account account;
    ConfigurableApplicationContext context;
    QueuetyRateLimiter limiter;
    QueuetyTester tester;
    private ScratchDatabase database;

    abstract Api api();

    /** Returns the configuration whose beans make up the client. The stand-in is a bean. */
    abstract Class<?> client();

    @BeforeAll
    void start() {
        standIn = StandIn.start();
        database = TestDatabase.H2.create();
        context = new SpringApplicationBuilder(client(), Handlers.class, LeanApplication.class)
                .initializers(host -> host.getBeanFactory().registerSingleton("standIn", standIn))
                .web(WebApplicationType.NONE)
                .properties(
                        "spring.main.banner-mode=off",
                        "spring.datasource.url=" + database.url(),
                        "queuety.worker.enabled=false",
                        "queuety.limits.api.max=10",
                        "queuety.limits.api.window=1m",
                        "queuety.limits.api.count-failures=true",
                        "queuety.limits.api.headers.remaining=" + api().remainingHeader(Meter.REQUESTS),
                        "queuety.limits.api.headers.reset=" + api().resetHeader(Meter.REQUESTS))
                .run(SpringAiArguments.at(standIn));
        limiter = context.getBean(QueuetyRateLimiter.class);
        tester = context.getBean(QueuetyTester.class);
    }

    @AfterAll
    void stop() {
        context.close();
        database.close();
        standIn.close();
    }

    @BeforeEach
    void reset() {
        tester.reset();
        account = standIn.open(new Account(Map.of()));
    }

    void dispatch(String handler, Runnable work) {
        context.getBean(Handlers.class).work = work;
        context.getBean(QueuetyTemplate.class).dispatch(handler, null);
    }

    /** Returns the first run of a new job. */
    LogEntry run(String handler, Runnable work) {
        dispatch(handler, work);
        return tester.drain().get(0);
    }
}
