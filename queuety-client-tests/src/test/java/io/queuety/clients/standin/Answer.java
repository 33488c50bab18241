package io.queuety.clients.standin;

import java.util.HashMap;
import java.util.Map;

/** An answer's status and headers. */
public record Answer(int status, Map<String, String> headers) {

    public static Answer of(int status) {
        return new Answer(status, Map.of());
    }

    public Answer with(String name, String value) {
        Map<String, String> all = new HashMap<>(headers);
        all.put(name, value);
        return new Answer(status, all);
    }

    /** Adds the header by which a provider tells its official clients not to retry. */
    public Answer notToBeRetried() {
        return with("x-should-retry", "false");
    }
}
