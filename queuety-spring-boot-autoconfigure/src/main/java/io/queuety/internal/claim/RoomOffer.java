package io.queuety.internal.claim;

import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.PendingJobs.LaneHead;

/** The room that this worker has left to one lane of another worker, and whether that worker uses it. */
final class RoomOffer {

    private long firstJob;
    private long turn;
    private long patience;
    private long expiresAt = Micros.NEVER;
    private long withheldUntil;
    private int ignored;

    /** Takes the lane and its handler's turn as they are now, and returns whether to go on leaving it room. */
    boolean stands(LaneHead head, long handlersTurn, long now) {
        // The first job of a lane with keys may be held while others start, but each start moves the turn.
        if (head.first().id() != firstJob || (head.lane().keyed() && handlersTurn != turn)) {
            firstJob = head.first().id();
            expiresAt = Micros.NEVER;
            withheldUntil = 0;
            ignored = 0;
        } else if (now >= expiresAt) {
            // It is offered room again now and then, since it might never win a race for it.
            ignored = Math.min(5, ignored + 1);
            withheldUntil = now + 20 * patience * ignored;
            expiresAt = Micros.NEVER;
        }
        turn = handlersTurn;
        return now >= withheldUntil;
    }

    void made(long now, long patience) {
        this.patience = patience;
        expiresAt = Math.min(expiresAt, now + patience);
    }

    void expectTurn(long handlersTurn) {
        turn = handlersTurn;
    }
}
