package io.queuety.actuate;

import java.util.Optional;

/**
 * What the host lets the endpoint do and show.
 *
 * @param write whether Actuator's access is unrestricted
 * @param payloads whether payloads are shown, and with them the messages of errors, which often quote them
 * @param keys whether keys are shown
 */
record Grants(boolean write, boolean payloads, boolean keys) {

    Optional<String> key(Optional<String> key) {
        return key.filter(any -> keys);
    }

    /** A search would confirm a guessed key. */
    void checkSearchByKey() {
        if (!keys) {
            throw new IllegalArgumentException(
                    "Keys are hidden. Set queuety.endpoint.show-keys=true to search by key.");
        }
    }

    Optional<String> error(Optional<String> error) {
        return payloads ? error : error.map(ErrorRedactor::withoutMessages);
    }
}
