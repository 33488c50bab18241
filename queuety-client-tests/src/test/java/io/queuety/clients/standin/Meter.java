package io.queuety.clients.standin;

/** What a provider counts. */
public enum Meter {
    REQUESTS,
    INPUT,
    OUTPUT
}
