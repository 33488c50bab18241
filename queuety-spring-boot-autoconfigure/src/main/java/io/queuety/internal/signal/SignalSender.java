package io.queuety.internal.signal;

import io.queuety.internal.limit.Bounds;
import io.queuety.internal.payload.Payloads;
import io.queuety.internal.store.Dispatches;
import io.queuety.internal.store.Signals;
import org.jspecify.annotations.Nullable;

/** Checks and stores the signals that callers send. */
public final class SignalSender {

    private final Signals signals;
    private final Dispatches dispatches;
    private final Payloads payloads;
    private final SignalDelivery delivery;

    public SignalSender(Signals signals, Dispatches dispatches, Payloads payloads, SignalDelivery delivery) {
        this.signals = signals;
        this.dispatches = dispatches;
        this.payloads = payloads;
        this.delivery = delivery;
    }

    /** Returns false if the name has a signal. */
    public boolean send(String name, @Nullable Object value) {
        String subject = "value of the signal " + Bounds.quote(Bounds.text("signal's name", name));
        if (value == null) {
            throw new IllegalArgumentException("The " + subject
                    + " is null, which an await could not tell from its time-out. Send a value, such as true.");
        }
        Signals.Sent sent = signals.send(name, payloads.writeValue(subject, value, null));
        dispatches.afterCommit(() -> delivery.afterCommit(name, sent.delivered()));
        return sent.first();
    }
}
