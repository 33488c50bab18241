package io.queuety.support;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Arrays;

/** What a {@link WorkerJvm} runs. The arguments are a configuration class, then Spring Boot's. */
final class WorkerMain {

    static final String PID = "Worker JVM has pid ";
    static final String READY = "Worker JVM is ready";

    private WorkerMain() {}

    public static void main(String[] arguments) throws ClassNotFoundException {
        System.out.println(PID + ProcessHandle.current().pid() + ".");
        Thread watch = new Thread(WorkerMain::haltWithParent, "parent-watch");
        watch.setDaemon(true);
        watch.start();
        LeanApplication.builder(Class.forName(arguments[0])).run(Arrays.copyOfRange(arguments, 1, arguments.length));
        System.out.println(READY);
    }

    /** The system closes our input however the parent ends, so a killed test run leaves no worker behind. */
    private static void haltWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println("Lost the parent: " + e);
        }
        Runtime.getRuntime().halt(99);
    }
}
