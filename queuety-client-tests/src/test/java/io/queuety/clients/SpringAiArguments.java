package io.queuety.clients;

import io.queuety.clients.standin.StandIn;

/** Points Spring AI at a stand-in, with arguments, which no environment variable overrides. */
public final class SpringAiArguments {

    private SpringAiArguments() {}

    public static String[] at(StandIn standIn) {
        return new String[] {
            "--spring.ai.anthropic.base-url=" + standIn.url(),
            "--spring.ai.anthropic.api-key=none",
            "--spring.ai.anthropic.max-retries=1",
            "--spring.ai.openai.base-url=" + standIn.url(),
            "--spring.ai.openai.api-key=none",
            "--spring.ai.openai.max-retries=1"
        };
    }
}
