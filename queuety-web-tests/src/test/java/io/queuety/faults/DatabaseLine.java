package io.queuety.faults;

import java.io.IOException;

/** Lends the fault tests' {@link Network} to the web tests. */
public final class DatabaseLine implements AutoCloseable {

    private final Network network;

    public DatabaseLine(String url) {
        this.network = new Network(new Address(url));
    }

    /** Returns the URL that reaches the database through this line. */
    public String url() {
        return network.address().url();
    }

    /** Closes the open connections, and lets no new one through. */
    public void fail() {
        network.partition();
        network.cut();
    }

    public void heal() {
        network.heal();
    }

    @Override
    public void close() throws IOException {
        network.close();
    }
}
