package io.queuety.internal.limit;

/**
 * The room in a quota that callers of {@code acquire} are waiting for, and that jobs leave to them.
 *
 * @param until when it lapses, unless they ask again
 */
public record Awaited(Total total, long until) {

    public static final Awaited NONE = new Awaited(Total.ZERO, 0);

    /** A process that has waiting callers asks at least this often. */
    public static final long RENEWAL = 500 * Micros.MILLISECOND;

    private static final long LIFE = 3 * RENEWAL;

    public Total at(long now) {
        return until > now ? total : Total.ZERO;
    }

    /** Returns what is awaited once one process has served some of its callers. The longest line of any process holds. */
    public Awaited after(Total served, Total waiting, long now) {
        Total left = at(now).minus(served);
        if (waiting.runs() > 0 && (waiting.runs() >= left.runs() || until < now + RENEWAL)) {
            return new Awaited(waiting, now + LIFE);
        }
        return left.runs() > 0 ? new Awaited(new Total(left.runs(), Math.max(0, left.cost())), until) : NONE;
    }
}
