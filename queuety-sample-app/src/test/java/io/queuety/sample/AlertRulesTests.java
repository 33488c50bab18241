package io.queuety.sample;

import static io.queuety.browser.Browser.eventually;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobRequest;
import io.queuety.QueuetyTemplate;
import io.queuety.browser.Programs;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.context.SpringBootTest.WebEnvironment;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.web.client.RestClient;
import tools.jackson.databind.json.JsonMapper;

/** Runs the manual's alert rules, in promtool, on what the sample exports. */
@SpringBootTest(
        webEnvironment = WebEnvironment.RANDOM_PORT,
        properties = {"sample.burst=false", "management.prometheus.metrics.export.enabled=true"})
@DirtiesContext
class AlertRulesTests {

    private static final Pattern RULES = Pattern.compile("```yaml\\R(groups:.*?)```", Pattern.DOTALL);

    @TempDir
    Path directory;

    @LocalServerPort
    int port;

    @Autowired
    QueuetyTemplate queuety;

    @Test
    void eachRuleIsQuietWhenAllIsWellAndFiresWhenNot() throws Exception {
        Path promtool = Programs.require("promtool");
        String manual = Files.readString(Path.of("../docs/metrics.md"));
        Files.writeString(
                directory.resolve("rules.yml"),
                RULES.matcher(manual).results().findFirst().orElseThrow().group(1));

        queuety.dispatch("ping", Instant.now());
        Map<String, Double> well = scrapeWith(
                "queuety_job_run_seconds_count{handler=\"ping\",outcome=\"completed\",queue=\"default\"}",
                "queuety_workers{handler=\"ping\"}");
        queuety.dispatch("fail_once", null);
        queuety.dispatch(JobRequest.of("retired", null).runAt(Instant.now().minus(Duration.ofHours(1))));
        Map<String, Double> ill = scrapeWith(
                "queuety_jobs{handler=\"fail_once\",status=\"failed\"}",
                "queuety_jobs_oldest_seconds{handler=\"retired\"}");
        Map<String, Double> webOnly = new HashMap<>(well);
        webOnly.keySet().removeIf(series -> series.startsWith("queuety_worker_"));

        List<Object> cases = List.of(
                firing(well),
                firing(
                        ill,
                        "QueuetyBacklogAges retired",
                        "QueuetyHandlerHasNoWorker retired",
                        "QueuetyJobsFailed fail_once",
                        "QueuetyRunsFailing fail_once"),
                firing(webOnly, "QueuetyNoWorker "));
        JsonMapper.shared()
                .writeValue(directory.resolve("cases.yml"), Map.of("rule_files", List.of("rules.yml"), "tests", cases));
        run(promtool.toString(), "check", "rules", "rules.yml");
        run(promtool.toString(), "test", "rules", "cases.yml");
    }

    /** Returns the first scrape in which these series are above zero. */
    private Map<String, Double> scrapeWith(String... positive) {
        Map<String, Double> scrape = new HashMap<>();
        eventually(() -> {
            scrape.putAll(RestClient.create()
                    .get()
                    .uri("http://127.0.0.1:{port}/actuator/prometheus", port)
                    .retrieve()
                    .body(String.class)
                    .lines()
                    .filter(line -> line.startsWith("queuety_"))
                    .collect(toMap(
                            line -> line.substring(0, line.lastIndexOf(' ')),
                            line -> Double.valueOf(line.substring(line.lastIndexOf(' ') + 1)))));
            for (String series : positive) {
                assertThat(scrape)
                        .hasEntrySatisfying(series, value -> assertThat(value).isPositive());
            }
        });
        return scrape;
    }

    /** Goes on for ten minutes as in the scrape: gauges stay, and counts grow by their value every minute. */
    private static Object firing(Map<String, Double> scrape, String... alertsAndHandlers) {
        List<Map<String, String>> series = scrape.entrySet().stream()
                .map(sample -> Map.of(
                        "series",
                        sample.getKey(),
                        "values",
                        sample.getValue() + "+" + (sample.getKey().contains("_count") ? sample.getValue() : 0) + "x10"))
                .toList();
        List<Map<String, Object>> alerts = List.of(alertsAndHandlers).stream()
                .map(alert -> alert.split(" ", -1))
                .map(alert -> Map.<String, Object>of(
                        "labels",
                        "{alertname=\"%s\"%s}"
                                .formatted(alert[0], alert[1].isEmpty() ? "" : ",handler=\"" + alert[1] + "\""),
                        "value",
                        1))
                .toList();
        String firing = "sum by (alertname, handler) (ALERTS{alertstate=\"firing\"})";
        return Map.of(
                "interval",
                "1m",
                "input_series",
                series,
                "promql_expr_test",
                List.of(Map.of("expr", firing, "eval_time", "10m", "exp_samples", alerts)));
    }

    private void run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .directory(directory.toFile())
                .redirectErrorStream(true)
                .start();
        String output = new String(process.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(process.waitFor()).as(output).isZero();
    }
}
