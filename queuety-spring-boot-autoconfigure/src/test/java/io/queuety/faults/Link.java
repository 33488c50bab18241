package io.queuety.faults;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.util.function.Consumer;

/** One connection through a {@link Network}. */
final class Link {

    private final Network network;
    private final Socket client;
    private final Socket server;
    private final Transcript transcript = new Transcript();
    private volatile boolean dropped;

    Link(Network network, Socket client, Socket server) {
        this.network = network;
        this.client = client;
        this.server = server;
    }

    void start() {
        inBackground(() -> carry(client, server, transcript::addRequest));
        inBackground(() -> carry(server, client, answer -> {
            transcript.addAnswer(answer);
            network.beforeAnswer(this, transcript);
        }));
    }

    void cut() {
        network.forget(this);
        close(client);
        close(server);
    }

    void drop() {
        dropped = true;
    }

    private void carry(Socket from, Socket to, Consumer<String> observer) throws IOException {
        try {
            to.setTcpNoDelay(true);
            InputStream input = from.getInputStream();
            byte[] buffer = new byte[16 * 1024];
            for (int length = input.read(buffer); length >= 0; length = input.read(buffer)) {
                network.awaitPassable();
                if (!dropped) {
                    observer.accept(new String(buffer, 0, length, ISO_8859_1));
                }
                // The observer may have dropped it.
                if (!dropped) {
                    to.getOutputStream().write(buffer, 0, length);
                }
            }
        } finally {
            network.awaitPassable();
            // Over a dropped link, not even the end of the connection gets through.
            if (!dropped) {
                cut();
            }
        }
    }

    private static void close(Closeable socket) {
        try {
            socket.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Runs a loop that ends when its socket is closed. */
    static void inBackground(SocketLoop loop) {
        Thread thread = new Thread(
                () -> {
                    try {
                        loop.run();
                    } catch (IOException closed) {
                        // This is how the loop ends.
                    }
                },
                "network");
        thread.setDaemon(true);
        thread.start();
    }

    interface SocketLoop {
        void run() throws IOException;
    }
}
