package io.queuety.benchmark.process;

import io.queuety.benchmark.contender.Contender;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A child JVM of one contender. It lives through the rounds, so that its code stays compiled and its pools open. */
public final class Jvm implements AutoCloseable {

    private static final Duration LONGEST_CALL = Duration.ofMinutes(2);

    private final Process process;
    private final ObjectOutputStream calls;
    private final ObjectInputStream replies;
    private final ExecutorService reader = Executors.newSingleThreadExecutor();

    public Jvm(Contender contender, List<String> options) throws IOException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.addAll(List.of(
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:+DisplayVMOutputToStderr",
                "-Xlog:disable",
                "-Dorg.springframework.boot.logging.LoggingSystem=none",
                "-cp",
                System.getProperty("java.class.path"),
                NodeMain.class.getName(),
                contender.name()));
        process = new ProcessBuilder(command)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        calls = new ObjectOutputStream(process.getOutputStream());
        calls.flush();
        replies = new ObjectInputStream(process.getInputStream());
    }

    @SuppressWarnings("unchecked") // The reply holds what this call returned.
    public <T> T call(Call<T> call) {
        try {
            calls.writeObject(call);
            calls.reset();
            calls.flush();
            Reply reply = (Reply) reader.submit(replies::readObject).get(LONGEST_CALL.toSeconds(), TimeUnit.SECONDS);
            if (reply.thrown()) {
                throw new IllegalStateException(reply.value().toString());
            }
            return (T) reply.value();
        } catch (IOException | ExecutionException | TimeoutException | InterruptedException e) {
            throw new IllegalStateException("A contender's JVM ended or hung. It may have run out of memory.", e);
        }
    }

    public void run(Call.Action action) {
        call(node -> {
            action.on(node);
            return true;
        });
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
        reader.shutdownNow();
    }
}
