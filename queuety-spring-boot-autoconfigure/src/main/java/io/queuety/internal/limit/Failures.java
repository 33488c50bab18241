package io.queuety.internal.limit;

/**
 * The failed runs in a row under a breaker.
 *
 * @param lastAt when the last of them was counted, or the pause was last renewed
 */
public record Failures(int count, long lastAt) {

    public static final Failures NONE = new Failures(0, 0);

    /** Returns whether the provider is taken to be down. */
    public boolean trip(Feedback.Breaker breaker) {
        return count >= breaker.failures();
    }

    /** Returns the failures after one more. A run that was under way when the breaker tripped says nothing new. */
    public Failures after(long claimedAt, long now, Feedback.Breaker breaker) {
        return trip(breaker) && claimedAt <= lastAt ? this : new Failures(Math.min(count + 1, breaker.failures()), now);
    }
}
