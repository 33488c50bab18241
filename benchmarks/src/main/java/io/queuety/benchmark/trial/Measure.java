package io.queuety.benchmark.trial;

/** Something that a trial reports. */
public record Measure(String name, String unit, boolean higherIsBetter) {

    public static final Measure RATE = new Measure("rate", "jobs/s", true);
    public static final Measure CALLS = new Measure("calls", "calls/s", true);
    public static final Measure TIME = new Measure("time", "ms", false);
    public static final Measure AFTER_COMMIT = new Measure("after commit", "ms", false);
    public static final Measure FIRST = new Measure("first", "ms", false);
    public static final Measure STATEMENTS = new Measure("statements", "a job", false);
    public static final Measure WAL = new Measure("WAL", "bytes a job", false);
    public static final Measure DISK = new Measure("disk", "bytes a job", false);
    public static final Measure HEAP = new Measure("heap", "MB", false);
    public static final Measure IDLE = new Measure("idle", "statements/s", false);
    public static final Measure USE = new Measure("use", "%", true);
    public static final Measure PEAK = new Measure("peak", "starts", false);
}
