package io.queuety.clients;

import com.anthropic.errors.RateLimitException;
import io.queuety.QueuetyRateLimiter;
import io.queuety.clients.standin.Api;
import io.queuety.http.QueuetyOkHttpInterceptor;
import org.junit.jupiter.api.Tag;
import org.springframework.ai.anthropic.http.okhttp.AnthropicHttpClientBuilderCustomizer;
import org.springframework.ai.chat.model.ChatModel;
import org.springframework.ai.model.anthropic.autoconfigure.AnthropicChatAutoConfiguration;
import org.springframework.ai.model.tool.autoconfigure.ToolCallingAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Bean;

/** The tag gives it a class path of its own; see the POM. */
@Tag("spring-ai-anthropic")
class SpringAiAnthropicTests extends ClientContract {

    @ImportAutoConfiguration({AnthropicChatAutoConfiguration.class, ToolCallingAutoConfiguration.class})
    static class Client {
        @Bean
        AnthropicHttpClientBuilderCustomizer limits(QueuetyRateLimiter limiter) {
            return http -> http.interceptor(new QueuetyOkHttpInterceptor(limiter, "api"));
        }
    }

    @Override
    Api api() {
        return Api.ANTHROPIC;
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
}
