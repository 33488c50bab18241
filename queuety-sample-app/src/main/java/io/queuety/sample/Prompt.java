package io.queuety.sample;

import io.queuety.JobRequest;

record Prompt(String text) {

    static final int LONGEST_TEXT = 2_000;
    static final int MAX_ANSWER_TOKENS = 100;

    /** The costs err high, so that the token limits hold before the real numbers are known. */
    JobRequest toJob() {
        return JobRequest.of("call_openai", this)
                .cost("input", text.length() / 2 + 10)
                .cost("output", MAX_ANSWER_TOKENS);
    }
}
