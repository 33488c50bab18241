package io.queuety.actuate;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RequestTests {

    @ParameterizedTest
    @CsvSource({
        "1m 30s, PT90S",
        "1m30s, PT90S",
        "2 s, PT2S",
        "' 2s ', PT2S",
        "1.5s, PT1.5S",
        "1d 2h, PT26H",
        "250ms, PT0.25S",
        "1H, PT1H",
        "90, PT90S",
        "PT2M, PT2M"
    })
    void aLengthIsReadAsThePagePrintsItAndAsAPropertyTakesIt(String text, Duration length) {
        assertThat(request(text).duration("value")).hasValue(length);
    }

    @ParameterizedTest
    @ValueSource(strings = {"1m 30", "1y", "-1s", "0s", "s", "1 2s", "367d", "99999999999999999999d", "0.0000000001s"})
    void anyOtherLengthIsRefusedWithAnExample(String text) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> request(text).duration("value"))
                .withMessageContaining("such as 60s or 1m 30s");
    }

    @ParameterizedTest
    @ValueSource(strings = {"8", "#8", "8 ", " #8\t"})
    void anIdIsReadAsItIsPasted(String text) {
        assertThat(request(text).id("value")).hasValue(8L);
    }

    @Test
    void neighbouringIdsAreWrittenAsRanges() {
        List<Long> ids = List.of(1L, 3L, 4L, 5L, 7L, 8L, Long.MAX_VALUE);

        assertThat(IdRanges.write(ids)).isEqualTo("1,3-5,7-8," + Long.MAX_VALUE);
        assertThat(IdRanges.read(IdRanges.write(ids))).isEqualTo(ids);
        assertThat(IdRanges.read("1-10000")).hasSize(IdRanges.MOST);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "1,", "0", "5-3", "1-", "-1", "a", "1-10001", "1-9223372036854775807", "1-10000,7"})
    void badRangesAreRefused(String text) {
        assertThatIllegalArgumentException().isThrownBy(() -> IdRanges.read(text));
    }

    private static Request request(String value) {
        return new Request(Map.of("value", value));
    }
}
