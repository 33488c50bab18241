package io.queuety.internal.limit;

/**
 * What a provider has last said of its own quota. Until its reset, the runs that are running or have ended since
 * {@code countedFrom} may take what remains, plus the credit.
 *
 * @param askedAt when the call began whose answer this is
 * @param answeredAt when the last answer came, perhaps of an older call
 * @param countedFrom the provider has surely counted the runs that had ended by then
 * @param credit what later runs take whose own answers show that it has counted them too
 */
public record ProviderReport(
        long remaining, long resetsAt, long askedAt, long answeredAt, long countedFrom, long credit) {

    public static final ProviderReport NONE = new ProviderReport(0, 0, 0, 0, 0, 0);

    /** Runs that report nothing stay subtracted, so the count begins again once it is this many calls long. */
    private static final int LONGEST_COUNT = 10;

    /** Returns one answer. It has counted its own call, which takes {@code amount}. */
    public static ProviderReport of(long remaining, long resetsAt, long askedAt, long answeredAt, long amount) {
        return new ProviderReport(remaining, resetsAt, askedAt, answeredAt, askedAt - 1, amount);
    }

    public long allowed() {
        return remaining + credit;
    }

    /** Returns what is known after another answer. That of an older call never overrides this one. */
    public ProviderReport and(ProviderReport answer) {
        boolean countedBefore = answer.remaining >= remaining;
        if (answer.askedAt < askedAt || (answer.askedAt == askedAt && countedBefore)) {
            return countedBefore
                    ? new ProviderReport(
                            remaining, resetsAt, askedAt, answer.answeredAt, countedFrom, credit + answer.credit)
                    : this;
        }
        if (answer.askedAt > Math.min(answeredAt, resetsAt)
                || answer.askedAt - countedFrom > LONGEST_COUNT * (answer.answeredAt - answer.askedAt)) {
            return answer;
        }
        // If more remains than before, this call may have overtaken some that have been credited.
        long stillCounted = Math.max(0, credit - Math.max(0, answer.remaining - remaining));
        return new ProviderReport(
                answer.remaining,
                answer.resetsAt,
                answer.askedAt,
                answer.answeredAt,
                countedFrom,
                stillCounted + answer.credit);
    }

    /** Returns this report once a run that it has credited takes less than it did. */
    public ProviderReport withLessCredit(long less) {
        return new ProviderReport(remaining, resetsAt, askedAt, answeredAt, countedFrom, Math.max(0, credit - less));
    }
}
