package io.queuety.clients;

import static io.queuety.Outcome.COMPLETED;
import static org.assertj.core.api.Assertions.assertThat;

import com.openai.errors.RateLimitException;
import io.queuety.QueuetyRateLimiter;
import io.queuety.clients.standin.Api;
import io.queuety.http.QueuetyOkHttpInterceptor;
import org.junit.jupiter.api.Test;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.model.openai.autoconfigure.OpenAiChatAutoConfiguration;
import org.springframework.ai.model.tool.autoconfigure.ToolCallingAutoConfiguration;
import org.springframework.ai.openai.http.okhttp.OpenAiHttpClientBuilderCustomizer;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;

class SpringAiOpenAiTests extends ClientContract {

    @ImportAutoConfiguration({OpenAiChatAutoConfiguration.class, ToolCallingAutoConfiguration.class})
    static class Client {
        @Bean
        OpenAiHttpClientBuilderCustomizer limits(QueuetyRateLimiter limiter) {
            return http -> http.interceptor(new QueuetyOkHttpInterceptor(limiter, "api"));
        }
    }

    @Override
    Api api() {
        return Api.OPENAI;
    }

    @Override
    Class<?> client() {
        return Client.class;
    }

    @Override
    String ask() {
        return context.getBean(ChatModel.class).call("Well?");
    }

    @Override
    Class<? extends Exception> tooManyRequests() {
        return RateLimitException.class;
    }

    @Test
    void aStreamTakesAPermitBesideTheJobsPlace() {
        assertThat(run("limited", this::stream).outcome()).isEqualTo(COMPLETED);
        assertThat(limiter.status("api").used()).isEqualTo(2);
    }

    @Test
    void aStreamCountsOnceIfItsHandlerLeavesTheLimitToTheInterceptor() {
        limiter.register("api", 1, HOUR);

        assertThat(run("unlimited", this::stream).outcome()).isEqualTo(COMPLETED);
        assertThat(limiter.status("api").used()).isEqualTo(1);
    }

    private void stream() {
        assertThat(context.getBean(ChatModel.class).stream("Well?")
                        .collectList()
                        .block())
                .contains("Yes.");
    }
}
