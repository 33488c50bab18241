package io.queuety.benchmark.trial;

import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.contender.QueuetyApplication;
import io.queuety.benchmark.contender.Workload;
import io.queuety.benchmark.database.Database;
import io.queuety.benchmark.process.Jvm;
import io.queuety.benchmark.process.Node;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Times the endpoint's pages and a scrape over HTTP, with a million jobs. */
public record Pages(Fixture fixture, List<Page> pages) implements Trial {

    /** A page, and text that it shows only if it has read the seeded rows. */
    public record Page(String title, String path, String proof) {
        public Measure measure() {
            return new Measure(title, "ms", false);
        }
    }

    public static final Pages MANY_KEYS = new Pages(
            Fixture.MANY_KEYS,
            List.of(new Page(
                    "A per-key limit, as the first page, with all jobs waiting on 10,000 keys",
                    "queuety/limit?name=job-0",
                    "job-0")));

    public static final Pages OPERATED = new Pages(
            Fixture.OPERATED,
            List.of(
                    new Page("Overview", "queuety", "job-0"),
                    new Page("A limit's use and busiest keys", "queuety/limit?name=job-0", "job-0"),
                    new Page("The same over a day", "queuety/limit?name=job-0&span=24h", "job-0"),
                    new Page("A limit that holds 300,000 jobs", "queuety/limit?name=held", "held"),
                    new Page("All jobs", "queuety/jobs", "held"),
                    new Page("Failed jobs of one handler", "queuety/jobs?handler=job-0&status=failed", "job-0"),
                    new Page("Completed jobs, page 100", "queuety/jobs?status=completed&page=100&size=50", "job-0"),
                    new Page("A search that finds nothing", "queuety/jobs?queue=unused", "[]"),
                    new Page("The last held job, explained", "queuety/jobs/LAST", "held"),
                    new Page("Prometheus scrape", "prometheus", "handler=\"held\"")));

    @Override
    public String name() {
        return fixture == Fixture.OPERATED ? "pages" : "pages-keys";
    }

    @Override
    public Contender contender() {
        return Contender.QUEUETY;
    }

    @Override
    public Map<Measure, Double> run(Lab lab) {
        Database database = lab.database(contender(), fixture);
        String url = database.url();
        String last = Long.toString(database.number("SELECT max(id) FROM queuety_jobs"));
        // Without a live worker, no start would be estimated.
        Workers workers = new Workers(
                lab,
                contender(),
                1,
                database,
                fixture == Fixture.MANY_KEYS
                        ? Seeding.oneAnHour(1)
                        : Workload.NO_OP.withHeld().handlers(0));
        workers.start();
        Lab.pause(Duration.ofSeconds(2));
        // A JVM that no other trial uses, since the web server's classes would stay in a worker's heap.
        Jvm jvm = lab.worker(contender(), 4);
        Meter meter = lab.meter(database, jvm);
        String root = jvm.call(node -> {
            var application = QueuetyApplication.web(node.pool(url));
            node.keep(application);
            return "http://127.0.0.1:" + application.getEnvironment().getRequiredProperty("local.server.port")
                    + "/actuator/";
        });
        HttpClient client =
                HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
        Map<Measure, Double> figures = new LinkedHashMap<>();
        for (Page page : pages) {
            figures.put(page.measure(), time(client, root + page.path().replace("LAST", last), page.proof()));
        }
        meter.stop(pages.size());
        jvm.run(Node::stop);
        workers.stop();
        return figures;
    }

    /** Gauges come from a snapshot, so a page is asked for again until it is complete. The slowest answer counts. */
    private static double time(HttpClient client, String url, String proof) {
        HttpRequest request = HttpRequest.newBuilder(URI.create(url))
                .timeout(Duration.ofMinutes(1))
                .build();
        double slowest = 0;
        for (int attempt = 0; attempt < 50; attempt++) {
            long begin = System.nanoTime();
            HttpResponse<String> response = client.sendAsync(request, HttpResponse.BodyHandlers.ofString())
                    .join();
            slowest = Math.max(slowest, (System.nanoTime() - begin) / 1e6);
            if (response.statusCode() != 200) {
                throw new IllegalStateException(url + " answered " + response.statusCode() + ": " + response.body());
            }
            if (response.body().contains(proof)) {
                return slowest;
            }
            Lab.pause(Duration.ofMillis(200));
        }
        throw new IllegalStateException(url + " never showed " + proof);
    }
}
