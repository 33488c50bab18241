package io.queuety.sample;

import io.queuety.JobRequest;

record Prompt(String text) {

    static final int LONGEST_TEXT = 2_000;
    static final int MAX_ANSWER_TOKENS = 100;

    /** The cost errs high, so that the token limit holds before the real number is known. */
    JobRequest toJob() {
        return JobRequest.of("call_openai", this).cost(text.length() / 2 + 10 + MAX_ANSWER_TOKENS);
    }
}
