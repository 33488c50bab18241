package io.queuety.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

/** Calls that overlap and overtake each other, against a provider with one fixed window. */
class ProviderReportPropertyTests {

    private static final long RESET = 1_000_000;

    private record Call(long asked, long counted, long answered, long ended, long amount, boolean reports) {}

    @Property(seed = "20261227", tries = 500)
    void theRoomIsNeverMoreThanTheProviderHasLeft(@ForAll Random random) {
        List<Call> calls = Stream.generate(() -> call(random, random.nextInt(200), random.nextInt(4) > 0))
                .limit(1 + random.nextInt(30))
                .toList();
        ProviderReport report = ProviderReport.NONE;
        for (Call call : inOrderOfAnswers(calls)) {
            report = report.and(answer(call, calls));
            long now = call.answered();

            assertThat(room(report, calls, now)).isLessThanOrEqualTo(1_000 - sum(calls, other -> other.asked() <= now));
        }
    }

    @Property(seed = "20261227", tries = 200)
    void afterABurstThatAllReportedTheRoomIsWhatTheProviderHasLeft(@ForAll Random random) {
        List<Call> calls = Stream.generate(() -> call(random, 1, true))
                .limit(1 + random.nextInt(30))
                .toList();

        ProviderReport report = inOrderOfAnswers(calls).stream()
                .map(call -> answer(call, calls))
                .reduce(ProviderReport.NONE, ProviderReport::and);

        assertThat(room(report, calls, RESET - 1)).isEqualTo(1_000 - sum(calls, any -> true));
    }

    private static Call call(Random random, long began, boolean reports) {
        long asked = 1 + began * 1_000;
        long counted = asked + 1 + random.nextInt(20_000);
        long answered = counted + 1 + random.nextInt(20_000);
        return new Call(asked, counted, answered, answered + 1 + random.nextInt(5_000), 1 + random.nextInt(9), reports);
    }

    private static List<Call> inOrderOfAnswers(List<Call> calls) {
        return calls.stream()
                .filter(Call::reports)
                .sorted(Comparator.comparingLong(Call::answered))
                .toList();
    }

    private static ProviderReport answer(Call call, List<Call> calls) {
        long remaining = 1_000 - sum(calls, other -> other.counted() <= call.counted());
        return ProviderReport.of(remaining, RESET, call.asked(), call.answered(), call.amount());
    }

    private static long room(ProviderReport report, List<Call> calls, long now) {
        return report.allowed() - sum(calls, call -> call.asked() <= now && call.ended() > report.countedFrom());
    }

    private static long sum(List<Call> calls, Predicate<Call> which) {
        return calls.stream().filter(which).mapToLong(Call::amount).sum();
    }
}
