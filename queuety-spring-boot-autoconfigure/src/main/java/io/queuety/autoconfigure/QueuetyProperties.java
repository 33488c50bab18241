package io.queuety.autoconfigure;

import static io.queuety.internal.handler.Ranges.atLeast;

import io.queuety.internal.handler.SettingText;
import io.queuety.internal.limit.Bounds;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.convert.DurationUnit;

/**
 * The {@code queuety.*} properties, each checked as it is set. Those under {@code queuety.handlers} and {@code
 * queuety.limits} are bound later, since only the handlers' names tell how to read an environment variable's.
 */
@ConfigurationProperties("queuety")
public class QueuetyProperties {

    private static final Duration MILLISECOND = Duration.ofMillis(1);

    /** Whether to set Queuety up at all. */
    private boolean enabled = true;

    /** How long completed and cancelled jobs and log rows are kept. */
    @DurationUnit(ChronoUnit.SECONDS)
    private Duration retention = Duration.ofDays(7);

    private final Worker worker = new Worker();
    private final Schema schema = new Schema();
    private final Defaults defaults = new Defaults();
    private final Endpoint endpoint = new Endpoint();

    public boolean isEnabled() {
        return enabled;
    }

    public void setEnabled(boolean enabled) {
        this.enabled = enabled;
    }

    public Duration getRetention() {
        return retention;
    }

    public void setRetention(Duration retention) {
        this.retention = atLeast(MILLISECOND, "property queuety.retention", retention);
    }

    public Worker getWorker() {
        return worker;
    }

    public Schema getSchema() {
        return schema;
    }

    public Defaults getDefaults() {
        return defaults;
    }

    public Endpoint getEndpoint() {
        return endpoint;
    }

    /** How this process runs jobs. */
    public static class Worker {

        /** Whether this process runs jobs. It can dispatch them either way. */
        private boolean enabled = true;

        /** Most jobs that this process runs at once. */
        private int threads = 20;

        /** Longest wait of an idle worker before it looks for jobs again. */
        @DurationUnit(ChronoUnit.SECONDS)
        private Duration sleep = Duration.ofSeconds(1);

        /** Whether to run the jobs that are due and have room, and then close the application. */
        private boolean once = false;

        /** How long a worker that has gone silent keeps its claims. At least one second. */
        @DurationUnit(ChronoUnit.SECONDS)
        private Duration lease = Duration.ofSeconds(30);

        /** How long a shutdown waits for running jobs before it interrupts them. */
        @DurationUnit(ChronoUnit.SECONDS)
        private Duration shutdownTimeout = Duration.ofSeconds(20);

        /** Queues that this worker serves. It serves all when none is listed. */
        private List<String> queues = List.of();

        /** Whether to wake on PostgreSQL's NOTIFY. Turn it off behind PgBouncer in transaction mode. */
        private boolean listen = true;

        public boolean isEnabled() {
            return enabled;
        }

        public void setEnabled(boolean enabled) {
            this.enabled = enabled;
        }

        public int getThreads() {
            return threads;
        }

        public void setThreads(int threads) {
            this.threads = atLeast(1, "property queuety.worker.threads", threads);
        }

        public Duration getSleep() {
            return sleep;
        }

        public void setSleep(Duration sleep) {
            this.sleep = atLeast(MILLISECOND, "property queuety.worker.sleep", sleep);
        }

        public boolean isOnce() {
            return once;
        }

        public void setOnce(boolean once) {
            this.once = once;
        }

        public Duration getLease() {
            return lease;
        }

        public void setLease(Duration lease) {
            this.lease = atLeast(Duration.ofSeconds(1), "property queuety.worker.lease", lease);
        }

        public Duration getShutdownTimeout() {
            return shutdownTimeout;
        }

        public void setShutdownTimeout(Duration shutdownTimeout) {
            this.shutdownTimeout = atLeast(Duration.ZERO, "property queuety.worker.shutdown-timeout", shutdownTimeout);
        }

        public List<String> getQueues() {
            return queues;
        }

        public void setQueues(List<String> queues) {
            this.queues = queues.stream()
                    .map(queue -> SettingText.queue("name in queuety.worker.queues", queue))
                    .distinct()
                    .toList();
        }

        public boolean isListen() {
            return listen;
        }

        public void setListen(boolean listen) {
            this.listen = listen;
        }
    }

    /** Where Queuety's tables are, and who creates them. */
    public static class Schema {

        /** What to do about Queuety's tables at start-up. */
        public enum Mode {
            /** Create them, or bring them up to date. */
            MIGRATE,
            /** Stop start-up unless they are up to date. */
            VALIDATE,
            /** Do nothing. */
            NONE
        }

        /** What to do about Queuety's tables at start-up. */
        private Mode mode = Mode.MIGRATE;

        /** Schema that holds Queuety's tables, as a lower-case SQL identifier. The connection's own when unset. */
        private @Nullable String name;

        public Mode getMode() {
            return mode;
        }

        public void setMode(Mode mode) {
            this.mode = mode;
        }

        public @Nullable String getName() {
            return name;
        }

        public void setName(@Nullable String name) {
            this.name = name == null || name.isEmpty() ? null : identifier(name);
        }

        // The name is written into SQL, unquoted. Databases fold case differently, and PostgreSQL cuts at 63.
        private static String identifier(String name) {
            if (!name.matches("[a-z_][a-z0-9_]{0,62}")) {
                throw new IllegalArgumentException("The property queuety.schema.name is " + Bounds.quote(name)
                        + ". Use up to 63 lower-case letters, digits and underscores, with no digit first.");
            }
            return name;
        }
    }

    /** The settings of handlers that have none of their own. */
    public static class Defaults {

        /** Queue of the jobs that name none. */
        private String queue = "default";

        /** How often a job is tried before it has failed. */
        private int maxAttempts = 3;

        /** Wait before the second attempt. It doubles with each further one, with jitter. */
        @DurationUnit(ChronoUnit.SECONDS)
        private Duration backoff = Duration.ofSeconds(10);

        /** How long a run may take before it is interrupted and the attempt has failed. */
        @DurationUnit(ChronoUnit.SECONDS)
        private Duration timeout = Duration.ofHours(1);

        /** How often a RetryAfterException puts a job off before it counts as a failure. */
        private int maxDeferrals = 100;

        public String getQueue() {
            return queue;
        }

        public void setQueue(String queue) {
            this.queue = SettingText.queue("property queuety.defaults.queue", queue);
        }

        public int getMaxAttempts() {
            return maxAttempts;
        }

        public void setMaxAttempts(int maxAttempts) {
            this.maxAttempts = atLeast(1, "property queuety.defaults.max-attempts", maxAttempts);
        }

        public Duration getBackoff() {
            return backoff;
        }

        public void setBackoff(Duration backoff) {
            this.backoff = atLeast(Duration.ZERO, "property queuety.defaults.backoff", backoff);
        }

        public Duration getTimeout() {
            return timeout;
        }

        public void setTimeout(Duration timeout) {
            this.timeout = atLeast(MILLISECOND, "property queuety.defaults.timeout", timeout);
        }

        public int getMaxDeferrals() {
            return maxDeferrals;
        }

        public void setMaxDeferrals(int maxDeferrals) {
            this.maxDeferrals = atLeast(0, "property queuety.defaults.max-deferrals", maxDeferrals);
        }
    }

    /** What the Actuator endpoint and the dashboard reveal. */
    public static class Endpoint {

        /** Whether the endpoint and the dashboard show jobs' payloads. */
        private boolean showPayloads = false;

        /** Whether the endpoint and the dashboard show jobs' keys. */
        private boolean showKeys = false;

        public boolean isShowPayloads() {
            return showPayloads;
        }

        public void setShowPayloads(boolean showPayloads) {
            this.showPayloads = showPayloads;
        }

        public boolean isShowKeys() {
            return showKeys;
        }

        public void setShowKeys(boolean showKeys) {
            this.showKeys = showKeys;
        }
    }
}
