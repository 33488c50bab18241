package io.queuety.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobContext;
import io.queuety.JobRequest;
import io.queuety.QueuetyHandler;
import io.queuety.RateLimit;
import io.queuety.support.Fact;
import io.queuety.support.Journal;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Pacing, judged by a real server. */
interface PaceScenarios extends Scenarios {

    int RATE = 20;

    record Handlers(Journal journal) {

        @QueuetyHandler(value = "paced", rateLimit = @RateLimit(max = RATE, window = "1s", paced = true))
        public void paced(URI uri, JobContext job) throws IOException {
            get(uri, job);
        }

        @QueuetyHandler(value = "unpaced", rateLimit = @RateLimit(max = RATE, window = "1s"))
        public void unpaced(URI uri, JobContext job) throws IOException {
            get(uri, job);
        }

        @QueuetyHandler("connect-${worker}")
        public void get(URI uri, JobContext job) throws IOException {
            HttpURLConnection connection = (HttpURLConnection) uri.toURL().openConnection(Proxy.NO_PROXY);
            try {
                journal.record("HTTP " + connection.getResponseCode(), job);
            } finally {
                connection.disconnect();
            }
        }
    }

    @Test
    default void nginxRefusesNoneOfThreeHundredPacedCalls() throws IOException {
        try (Nginx nginx = new Nginx(RATE)) {
            // A JVM's first request loads classes for longer than the pace, and those behind it would arrive with it.
            cluster()
                    .awaitCompleted(cluster()
                            .dispatch(
                                    3,
                                    index -> JobRequest.of(
                                            "connect-" + Cluster.NAMES.get(index), nginx.uri("/connect"))));

            List<Fact> answers = call(300, "paced", nginx);

            assertThat(answers)
                    .hasSize(300)
                    .filteredOn(answer -> !answer.kind().equals("HTTP 200"))
                    .isEmpty();
            assertThat(answers.stream().map(Fact::pid).distinct()).hasSize(3);
        }
    }

    @Test
    default void nginxRefusesSomeCallsAtTheSameRateWithoutPacing() throws IOException {
        try (Nginx nginx = new Nginx(RATE)) {
            assertThat(call(2 * RATE, "unpaced", nginx)).extracting(Fact::kind).contains("HTTP 200", "HTTP 429");
        }
    }

    private List<Fact> call(int count, String handler, Nginx nginx) {
        List<Long> ids = cluster().dispatch(count, any -> JobRequest.of(handler, nginx.uri("/call")));
        cluster().awaitCompleted(ids);
        return cluster().journal().facts("HTTP 200", "HTTP 429").stream()
                .filter(answer -> ids.contains(answer.job()))
                .toList();
    }
}
