package io.queuety.support;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.Callable;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A {@link LeanApplication} in a JVM of its own, which ends with this one. Its output is under {@code target/workers}. */
public final class WorkerJvm implements AutoCloseable {

    private static final Duration PATIENCE = Duration.ofMinutes(3);
    private static final Pattern PID = Pattern.compile(WorkerMain.PID + "(\\d+)\\.");

    private final Process process;
    private final Path outputFile;
    // A frozen JVM cannot notice that its parent has gone.
    private final Thread killOnExit = new Thread(this::destroyAll);

    WorkerJvm(Process process, Path outputFile) {
        this.process = process;
        this.outputFile = outputFile;
        Runtime.getRuntime().addShutdownHook(killOnExit);
    }

    /** Begins the command for an application with the beans of a configuration class, on the database at a URL. */
    public static WorkerCommand of(Class<?> configuration, String url) {
        return new WorkerCommand(configuration, url);
    }

    /** Waits until the application has started, and fails with its output if it ends first. */
    public WorkerJvm awaitReady() {
        awaitOutput(WorkerMain.READY);
        return this;
    }

    /** Waits until the JVM has printed a text, and fails with its output if it ends first. */
    public void awaitOutput(String text) {
        waitUntil("print '" + text + "'", () -> !isAlive() || output().contains(text));
        if (!output().contains(text)) {
            throw new AssertionError(this + " ended without printing '" + text + "':\n" + output());
        }
    }

    /** Returns the JVM's own pid, which under a prefix may not be that of the process that was started. */
    public long pid() {
        awaitOutput(WorkerMain.PID);
        Matcher matcher = PID.matcher(output());
        return Long.parseLong(matcher.results().findFirst().orElseThrow().group(1));
    }

    public boolean isAlive() {
        return process.isAlive();
    }

    /** Sends SIGTERM without waiting. */
    public void terminate() {
        if (isAlive()) {
            // Process.destroy would also close the JVM's input, which halts it.
            ProcessHandle.of(pid()).ifPresent(ProcessHandle::destroy);
        }
    }

    /** Sends SIGTERM, and returns the exit code. */
    public int stop() {
        terminate();
        return awaitExit();
    }

    /** Sends SIGKILL, and waits until the JVM has gone. */
    public void kill() {
        destroyAll();
        awaitExit();
    }

    /** Sends SIGSTOP. */
    public void freeze() {
        signal("STOP");
    }

    /** Sends SIGCONT. */
    public void thaw() {
        signal("CONT");
    }

    /** Waits until the JVM ends, and returns its exit code. */
    public int awaitExit() {
        waitUntil("end", () -> !isAlive());
        return process.exitValue();
    }

    /** Returns all that the JVM has printed so far. */
    public String output() {
        try {
            return new String(Files.readAllBytes(outputFile), UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        kill();
        Runtime.getRuntime().removeShutdownHook(killOnExit);
    }

    @Override
    public String toString() {
        return "The worker JVM that writes " + outputFile;
    }

    /** A prefix such as faketime cleans up after its child, so it is left to end by itself. */
    private void destroyAll() {
        if (isAlive()) {
            process.descendants()
                    .findAny()
                    .ifPresentOrElse(
                            any -> process.descendants().forEach(ProcessHandle::destroyForcibly),
                            process::destroyForcibly);
        }
    }

    private void signal(String name) {
        try {
            Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + pid()).start();
            if (kill.onExit().join().exitValue() != 0) {
                throw new AssertionError(this + " could not be sent SIG" + name);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void waitUntil(String action, Callable<Boolean> condition) {
        await(this + " should " + action)
                .dontCatchUncaughtExceptions()
                .pollInSameThread()
                .pollDelay(Duration.ZERO)
                .pollInterval(Duration.ofMillis(50))
                .atMost(PATIENCE)
                .until(condition);
    }
}
