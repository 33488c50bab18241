package io.queuety.stored;

import io.queuety.CountFrom;
import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.QueuetyHandler;
import io.queuety.RateLimit;
import java.time.Duration;
import java.util.List;
import org.springframework.context.annotation.PropertySource;

/** The application that wrote the data sets, and that opens them again. It grows, but nothing in it changes. */
@PropertySource("classpath:io/queuety/stored/limits.properties")
record StoredHandlers(Work work) {

    static final Duration MONTH = Duration.ofDays(30);
    static final String PLANNED_KEY = "Müller & Söhne 🚚 ";
    static final String PAUSED_KEY = "globex";

    /** A payload, with text that JSON and SQL must both escape. Its job is tagged with its name. */
    record Order(String name, String note, List<Integer> lines) {

        static Order named(String name) {
            return new Order(name, "It's \"fragile\" \\ 日本 🚚\n", List.of(1, 2));
        }
    }

    interface Work {
        void run(Order order, JobContext job) throws InterruptedException;
    }

    static JobRequest request(String handler, String name) {
        return JobRequest.of(handler, Order.named(name)).tag(name);
    }

    @QueuetyHandler(value = "ship", backoff = "1h")
    public void ship(Order order, JobContext job) throws InterruptedException {
        work.run(order, job);
    }

    @QueuetyHandler(
            value = "mail",
            concurrency = 4,
            rateLimit =
                    @RateLimit(
                            max = 100,
                            window = "30d",
                            countFailures = true,
                            countFrom = CountFrom.START,
                            reserve = 1))
    public void mail(Order order, JobContext job) throws InterruptedException {
        work.run(order, job);
    }

    @QueuetyHandler("notify")
    public void inform(Order order, JobContext job) throws InterruptedException {
        work.run(order, job);
    }

    @QueuetyHandler(value = "prompt", limits = "tokens")
    public void prompt(Order order, JobContext job) throws InterruptedException {
        work.run(order, job);
    }

    @QueuetyHandler(value = "export", queue = "slow", rateLimit = @RateLimit(max = 10, window = "1s", paced = true))
    public void export(Order order, JobContext job) throws InterruptedException {
        work.run(order, job);
    }

    @QueuetyHandler(value = "yearly", cron = "0 0 0 1 1 *", zone = "Europe/Berlin")
    public void yearly() {}
}
