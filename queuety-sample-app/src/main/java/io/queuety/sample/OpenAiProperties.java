package io.queuety.sample;

import java.net.URI;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The service that call_openai calls.
 *
 * @param url Base URL of a chat-completions API. Without it, a stand-in is started.
 * @param apiKey Key to send as the bearer token.
 * @param model Model to ask.
 */
@ConfigurationProperties("sample.openai")
record OpenAiProperties(
        @Nullable URI url,
        @DefaultValue("none") String apiKey,
        @DefaultValue("stand-in") String model) {}
