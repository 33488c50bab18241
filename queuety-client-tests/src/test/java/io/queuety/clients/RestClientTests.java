package io.queuety.clients;

import static io.queuety.Outcome.DEFERRED;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.QueuetyRateLimiter;
import io.queuety.clients.standin.Account;
import io.queuety.clients.standin.Api;
import io.queuety.clients.standin.FixedWindows;
import io.queuety.clients.standin.Meter;
import io.queuety.clients.standin.StandIn;
import io.queuety.clients.standin.Stranger;
import io.queuety.http.QueuetyRestClientInterceptor;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.http.client.ClientHttpResponse;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;

class RestClientTests extends ClientContract {

    static class Client {
        @Bean
        RestClient http(StandIn standIn, QueuetyRateLimiter limiter) {
            return RestClient.builder()
                    .baseUrl(standIn.url())
                    .requestFactory(new JdkClientHttpRequestFactory())
                    .requestInterceptor((request, body, next) -> {
                        ClientHttpResponse first = next.execute(request, body);
                        if (first.getStatusCode().value() != 500) {
                            return first;
                        }
                        first.close();
                        return next.execute(request, body);
                    })
                    .requestInterceptor(new QueuetyRestClientInterceptor(limiter, "api"))
                    .build();
        }
    }

    @Override
    Api api() {
        return Api.GITHUB;
    }

    @Override
    Class<?> client() {
        return Client.class;
    }

    @Override
    String ask() {
        return context.getBean(RestClient.class).get().uri("/user").retrieve().body(String.class);
    }

    @Override
    Class<? extends Exception> tooManyRequests() {
        return HttpClientErrorException.TooManyRequests.class;
    }

    @Test
    void a403WithNothingRemainingPausesUntilTheReset() {
        standIn.open(new Account(Map.of(Meter.REQUESTS, new FixedWindows(10, HOUR)), Stranger.atEachReset(10, HOUR)));

        assertThat(run("limited", this::ask).outcome()).isEqualTo(DEFERRED);
        assertThat(limiter.status("api").paused()).isTrue();
        assertThat(limiter.timeUntilAvailable("api")).isGreaterThan(HOUR.minusMinutes(1));
    }
}
