package io.queuety.clients.standin;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** One API key at the stand-in: its quotas, and every call that has come with it. */
public final class Account {

    private final long opened = System.nanoTime();
    private final Map<Meter, Quota> quotas;
    private final Stranger stranger;
    private final Deque<Answer> script = new ArrayDeque<>();
    private final List<Call> calls = new ArrayList<>();

    public Account(Map<Meter, Quota> quotas, Stranger stranger) {
        this.quotas = quotas;
        this.stranger = stranger;
    }

    public Account(Map<Meter, Quota> quotas) {
        this(quotas, Stranger.none());
    }

    /** Gives these answers to the next calls that the quotas admit. */
    public synchronized void answerNext(Answer... answers) {
        script.addAll(List.of(answers));
    }

    public synchronized List<Call> calls() {
        return List.copyOf(calls);
    }

    public Duration age() {
        return Duration.ofNanos(System.nanoTime() - opened);
    }

    /** Returns how many of the stranger's calls were served in the first part of the account's life. */
    public synchronized long servedToStrangerWithin(Duration length) {
        stranger.callUntil(age().toNanos(), quotas.get(Meter.REQUESTS));
        return stranger.servedBefore(length.toNanos());
    }

    synchronized Answer answer(Api api, long input, long output) {
        long now = age().toNanos();
        stranger.callUntil(now, quotas.get(Meter.REQUESTS));
        Call call = new Call(now, 200, input, output);
        long wait = quotas.entrySet().stream()
                .mapToLong(quota -> quota.getValue().until(call.amount(quota.getKey()), now))
                .max()
                .orElse(0);
        Answer answer;
        if (wait > 0) {
            answer = api.refusal(Duration.ofNanos(wait));
        } else {
            quotas.forEach((meter, quota) -> quota.take(call.amount(meter), now));
            answer = script.isEmpty() ? Answer.of(200) : script.remove();
        }
        calls.add(new Call(now, answer.status(), input, output));

        Map<String, String> headers = new HashMap<>();
        quotas.forEach((meter, quota) -> headers.putAll(
                api.headers(meter, quota.remaining(now), Duration.ofNanos(quota.until(quota.max(), now)))));
        headers.putAll(answer.headers());
        return new Answer(answer.status(), headers);
    }
}
