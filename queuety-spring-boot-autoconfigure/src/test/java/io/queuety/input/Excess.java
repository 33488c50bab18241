package io.queuety.input;

import static java.util.Collections.nCopies;

import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyTemplate;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Calls that are past a limit on input, each with the words by which its refusal names the limit. */
enum Excess {
    PAYLOAD_BY_ONE_BYTE("limit of 1 MiB"),
    PAYLOAD_OF_A_THIRD_OF_THE_HEAP("limit of 1 MiB"),
    PAYLOAD_WITHOUT_END("limit of 1 MiB"),
    NESTING_BY_ONE_LEVEL("at most 200 deep"),
    NESTING_WITHOUT_END("at most 200 deep"),
    HANDLER("101 characters, and the limit is 100"),
    QUEUE("101 characters, and the limit is 100"),
    LIMIT_NAME("101 characters, and the limit is 100"),
    KEY("256 characters, and the limit is 255"),
    KEY_OF_A_THIRD_OF_THE_HEAP("the limit is 255"),
    KEY_OF_A_PERMIT("256 characters, and the limit is 255"),
    KEY_WITH_A_NUL("has a NUL"),
    TAG("256 characters, and the limit is 255"),
    TAG_WITH_HALF_A_PAIR("half of a surrogate pair"),
    UNIQUE_ID("256 characters, and the limit is 255"),
    BATCH_BY_ONE_JOB("100001 jobs, and the limit is 100000"),
    BATCH_OF_TWO_BILLION_JOBS("the limit is 100000"),
    BATCH_OF_100_GIGABYTES("limit of 32 MiB"),
    BATCH_WHOSE_LAST_JOB_IS_BAD("key is empty"),
    COST("from 0 to 1000000000000"),
    WINDOW_AT_DISPATCH("366 days"),
    WINDOW_REGISTERED("366 days"),
    DELAY("limit of 36500 days"),
    DELAY_THAT_OVERFLOWS("limit of 36500 days"),
    DUE_TIME("limit of 36500 days"),
    PAGE("from 1 to 1000");

    private static final int MIB = 1 << 20;
    private static final JobRequest JOB = JobRequest.of("excess", null);

    final String limit;

    Excess(String limit) {
        this.limit = limit;
    }

    Object call(QueuetyTemplate queuety, QueuetyJobRepository jobs) {
        return switch (this) {
            case PAYLOAD_BY_ONE_BYTE -> queuety.dispatch("excess", text(MIB - "\"\"".length() + 1));
            case PAYLOAD_OF_A_THIRD_OF_THE_HEAP -> queuety.dispatch("excess", text(42 * MIB));
            case PAYLOAD_WITHOUT_END ->
                queuety.dispatch("excess", Stream.generate(() -> "more").iterator());
            case NESTING_BY_ONE_LEVEL -> queuety.dispatch("excess", nested(201));
            case NESTING_WITHOUT_END -> queuety.dispatch("excess", cycle());
            case HANDLER -> queuety.dispatch(text(101), null);
            case QUEUE -> queuety.dispatch(JOB.queue(text(101)));
            case LIMIT_NAME -> queuety.rateLimiter().isLimited(text(101));
            case KEY -> queuety.dispatch(JOB.key(text(256)));
            case KEY_OF_A_THIRD_OF_THE_HEAP -> queuety.dispatch(JOB.key(text(42 * MIB)));
            case KEY_OF_A_PERMIT -> queuety.rateLimiter().tryAcquire("excess", text(256));
            case KEY_WITH_A_NUL -> queuety.dispatch(JOB.key("a\0b"));
            case TAG -> queuety.dispatch(JOB.tag(text(256)));
            case TAG_WITH_HALF_A_PAIR -> queuety.dispatch(JOB.tag("😀".substring(0, 1)));
            case UNIQUE_ID -> queuety.dispatch(JOB.unique(text(256)));
            case BATCH_BY_ONE_JOB -> queuety.dispatchAll(nCopies(100_001, JOB));
            case BATCH_OF_TWO_BILLION_JOBS -> queuety.dispatchAll(nCopies(Integer.MAX_VALUE, JOB));
            // One letter beyond Latin-1 doubles what a string takes of the heap.
            case BATCH_OF_100_GIGABYTES ->
                queuety.dispatchAll(nCopies(100_000, JobRequest.of("excess", "€" + text(MIB - 10))));
            case BATCH_WHOSE_LAST_JOB_IS_BAD ->
                queuety.dispatchAll(Stream.concat(nCopies(5_000, JOB).stream(), Stream.of(JOB.key("")))
                        .toList());
            case COST -> queuety.dispatch(JOB.cost(1_000_000_000_001L));
            case WINDOW_AT_DISPATCH ->
                queuety.dispatch(JOB.rateLimit(1, Duration.ofDays(366).plusMillis(1)));
            case WINDOW_REGISTERED -> {
                queuety.rateLimiter().register("excess", 1, Duration.ofDays(367));
                yield "registered";
            }
            case DELAY -> queuety.dispatch(JOB.delay(Duration.ofDays(36_500).plusMillis(1)));
            case DELAY_THAT_OVERFLOWS -> queuety.dispatch(JOB.delay(Duration.ofSeconds(Long.MAX_VALUE)));
            case DUE_TIME -> queuety.dispatch(JOB.runAt(Instant.MAX));
            case PAGE -> jobs.search(JobQuery.all(), 0, 1_001);
        };
    }

    static Object nested(int depth) {
        return depth == 0 ? "core" : List.of(nested(depth - 1));
    }

    private static String text(int length) {
        return "x".repeat(length);
    }

    private static Object cycle() {
        List<Object> list = new ArrayList<>();
        list.add(List.of(list));
        return list;
    }
}
