package io.queuety.internal.limit;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;

class TallyPropertyTests {

    /** Rows commit late and are dated anywhere since their claim, and some readers come with an older clock. */
    @Property(seed = "20261226", tries = 300)
    void aRememberedTallyAgreesWithCountingTheLog(@ForAll Random random) {
        long window = 1L + random.nextInt(60);
        List<Place> log = new ArrayList<>();
        List<Long> claims = new ArrayList<>();
        Tally tally = Tally.empty(-window);

        for (long time = 0; time < 600; time += random.nextInt(random.nextInt(20) == 0 ? 100 : 4)) {
            if (random.nextBoolean()) {
                claims.add(time);
            } else if (!claims.isEmpty()) {
                long claimedAt = claims.remove(random.nextInt(claims.size()));
                log.add(new Place(random.nextLong(claimedAt, time + 1), random.nextInt(9)));
            }
            long now = time - (random.nextInt(4) == 0 ? random.nextInt(10) : 0);
            long from = now - window;
            tally = random.nextInt(50) == 0 ? tally.restart(from) : tally.usableFrom(from);
            List<Total> read = tally.ranges(from).stream()
                    .map(range -> range.isEmpty() ? Total.ZERO : total(log, range))
                    .toList();

            assertThat(tally.window(from, read)).isEqualTo(total(log, new Range(from, Micros.NEVER)));
            tally = tally.next(from, read, claims.stream().reduce(now, Math::min));
        }
    }

    @Property(seed = "20261226", tries = 50)
    void aTallyReadsOnlyWhatHasChanged(@ForAll Random random) {
        long window = 1_000L + random.nextInt(1_000);
        List<Total> nothing = List.of(Total.ZERO, Total.ZERO, Total.ZERO);

        Tally tally = Tally.empty(0)
                .next(0, nothing, window)
                .next(1, nothing, window + 1)
                .usableFrom(2);

        assertThat(tally.ranges(2))
                .containsExactly(new Range(1, 2), new Range(window - 1, window), new Range(window, Micros.NEVER));
    }

    private static Total total(List<Place> log, Range range) {
        return log.stream()
                .filter(row -> row.at() > range.after() && row.at() <= range.until())
                .map(row -> new Total(1, row.amount()))
                .reduce(Total.ZERO, Total::plus);
    }
}
