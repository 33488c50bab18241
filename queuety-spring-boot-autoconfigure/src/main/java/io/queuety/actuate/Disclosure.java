package io.queuety.actuate;

/**
 * What the host's properties let the endpoint show. Not part of the public API.
 *
 * @param payloads whether it shows payloads and the messages of errors
 * @param keys whether it shows keys
 */
public record Disclosure(boolean payloads, boolean keys) {}
