package io.queuety;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class LimitTests {

    private static final ZoneId BERLIN = ZoneId.of("Europe/Berlin");

    @Test
    void aResetInAnHourThatIsSkippedOrRepeatedComesOnce() {
        assertThat(resets("0 30 2 * * *", "2027-03-27T12:00:00Z", 2))
                .containsExactly("2027-03-28T01:30:00Z", "2027-03-29T00:30:00Z");
        assertThat(resets("0 30 2 * * *", "2027-10-30T12:00:00Z", 2))
                .containsExactly("2027-10-31T00:30:00Z", "2027-11-01T01:30:00Z");
    }

    @Test
    void aControllerCanReturnItAsJson() {
        JsonNode json =
                new JsonMapper().valueToTree(Limit.of(50, Duration.ofMinutes(1)).units(Map.of("input", 30L)));

        assertThat(json.path("max").asLong()).isEqualTo(50);
        assertThat(json.path("window").asString()).isEqualTo("PT1M");
        assertThat(json.path("units").path("input").asLong()).isEqualTo(30);
    }

    @Test
    void anHourlyResetComesInEveryHourThatPasses() {
        assertThat(resets("0 0 * * * *", "2027-10-30T23:10:00Z", 3))
                .containsExactly("2027-10-31T00:00:00Z", "2027-10-31T01:00:00Z", "2027-10-31T02:00:00Z");
        assertThat(resets("0 0 * * * *", "2027-03-27T23:10:00Z", 3))
                .containsExactly("2027-03-28T00:00:00Z", "2027-03-28T01:00:00Z", "2027-03-28T02:00:00Z");
    }

    @ParameterizedTest
    @ValueSource(strings = {"0 30 2 * * *", "0 0 * * * *", "0 0,30 1-3 * * *", "0 0 0 1 * *", "@yearly"})
    void everyInstantIsInOnePeriodHoweverThatIsReached(String cron) {
        Limit limit = Limit.resetting(1, cron, BERLIN);
        for (String day : List.of("2027-03-27T22:00:00Z", "2027-10-30T22:00:00Z")) {
            Limit stepped = limit.at(Instant.parse(day));
            for (int minutes = 0; minutes < 360; minutes += 10) {
                Instant now = Instant.parse(day).plusSeconds(60L * minutes);
                stepped = stepped.at(now);
                Instant end = stepped.nextReset().orElseThrow();

                assertThat(now).isBefore(end).isAfterOrEqualTo(end.minus(stepped.window()));
                assertThat(limit.at(now))
                        .as("%s", now)
                        .returns(stepped.window(), Limit::window)
                        .returns(Optional.of(end), Limit::nextReset)
                        .isEqualTo(limit);
            }
        }
    }

    private static List<String> resets(String cron, String from, int count) {
        return Stream.iterate(
                        Limit.resetting(1, cron, BERLIN).at(Instant.parse(from)),
                        limit -> limit.at(limit.nextReset().orElseThrow()))
                .limit(count)
                .map(limit -> limit.nextReset().orElseThrow().toString())
                .toList();
    }
}
