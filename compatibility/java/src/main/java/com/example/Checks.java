package com.example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import com.example.Handlers.Call;
import com.example.Handlers.Order;
import io.queuety.Job;
import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyTemplate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.stream.IntStream;
import org.awaitility.Awaitility;
import org.springframework.core.env.Environment;
import org.springframework.stereotype.Component;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.web.client.RestClient;

@Component
record Checks(
        QueuetyTemplate queuety,
        QueuetyJobRepository jobs,
        Handlers handlers,
        TransactionTemplate transactions,
        Environment environment) {

    /** Throws unless all is well, and returns the kind of threads that ran the handlers. */
    String run() {
        Awaitility.setDefaultTimeout(Duration.ofSeconds(60));
        theLimitHolds();
        aFailedJobIsRetried();
        aRollbackLeavesNoJob();
        await().until(() -> !handlers.ticks.isEmpty());
        actuatorAnswers();

        boolean virtual = Runtime.version().feature() >= 21;
        assertThat(handlers.calls)
                .allMatch(call -> call.thread().toString().startsWith("VirtualThread") == virtual);
        return virtual ? "virtual threads" : "platform threads";
    }

    private void theLimitHolds() {
        List<Order> orders = IntStream.range(0, 10)
                .mapToObj(n -> new Order(n, Instant.now(), List.of("tea", "milk")))
                .toList();
        queuety.dispatchAll(orders.stream().map(order -> JobRequest.of("call", order)).toList());

        await().until(() -> handlers.calls.size() == orders.size());

        assertThat(handlers.calls).extracting(Call::order).containsExactlyInAnyOrderElementsOf(orders);
        List<Instant> instants = handlers.calls.stream().map(Call::at).sorted().toList();
        for (int n = 4; n < instants.size(); n++) {
            assertThat(instants.get(n)).isAfterOrEqualTo(instants.get(n - 4).plusSeconds(1));
        }
    }

    private void aFailedJobIsRetried() {
        long id = queuety.dispatch("flaky", null);
        await().untilAsserted(() -> assertThat(jobs.find(id)).map(Job::status).hasValue(JobStatus.COMPLETED));
        assertThat(jobs.log(id)).hasSize(2);
    }

    private void aRollbackLeavesNoJob() {
        long id = transactions.execute(transaction -> {
            transaction.setRollbackOnly();
            return queuety.dispatch("flaky", null);
        });
        assertThat(jobs.find(id)).isEmpty();
    }

    private void actuatorAnswers() {
        assertThat(get("health")).contains("queuety");
        assertThat(get("metrics")).contains("queuety.job.run");
        assertThat(get("queuety/ui")).contains("<html");
        await().untilAsserted(() -> assertThat(get("queuety")).contains("flaky"));
    }

    private String get(String path) {
        return RestClient.create("http://127.0.0.1:" + environment.getProperty("local.server.port"))
                .get()
                .uri("/actuator/" + path)
                .retrieve()
                .body(String.class);
    }
}
