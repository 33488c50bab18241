package io.queuety.benchmark.process;

import io.queuety.benchmark.contender.Contender;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import org.slf4j.LoggerFactory;
import org.slf4j.bridge.SLF4JBridgeHandler;
import org.springframework.core.NestedExceptionUtils;

/** A child JVM's loop: it runs the calls that come on standard input, and ends with it. */
public final class NodeMain {

    private NodeMain() {}

    public static void main(String[] arguments) throws IOException, ClassNotFoundException {
        ObjectOutputStream replies = new ObjectOutputStream(new BufferedOutputStream(System.out));
        replies.flush();
        // Anything that a contender printed would corrupt the replies.
        System.setOut(System.err);
        // Tomcat logs through java.util.logging.
        SLF4JBridgeHandler.removeHandlersForRootLogger();
        SLF4JBridgeHandler.install();
        Node node = new Node(Contender.valueOf(arguments[0]).adapter());
        try (ObjectInputStream calls = new ObjectInputStream(System.in)) {
            while (true) {
                replies.writeObject(reply((Call<?>) calls.readObject(), node));
                replies.reset();
                replies.flush();
            }
        } catch (EOFException driverEnded) {
            Runtime.getRuntime().halt(0);
        }
    }

    private static Reply reply(Call<?> call, Node node) {
        try {
            return new Reply(call.on(node), false);
        } catch (Exception | LinkageError e) {
            LoggerFactory.getLogger(NodeMain.class).error("A call failed", e);
            return new Reply(NestedExceptionUtils.getMostSpecificCause(e).toString(), true);
        }
    }
}
