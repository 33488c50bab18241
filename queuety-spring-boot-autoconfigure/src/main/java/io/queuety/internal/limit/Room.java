package io.queuety.internal.limit;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** All that a job or permit must pass: the use of each of its quotas, and the longest pause that holds it. */
public record Room(List<QuotaUsage> quotas, Optional<Obstacle> pause) {

    static final Room UNLIMITED = new Room(List.of(), Optional.empty());

    public boolean admits(Cost cost, boolean privileged) {
        return pause.isEmpty() && quotas.stream().allMatch(usage -> usage.refusal(cost, privileged) == null);
    }

    /** Returns why this cost can never fit, even if every registered limit were lifted. */
    public Optional<String> neverFits(Cost cost, boolean privileged) {
        return quotas.stream()
                .flatMap(usage -> Stream.ofNullable(usage.quota().neverFits(cost, privileged)))
                .findFirst();
    }

    /** Returns this room with the use of some quotas replaced by a later one. */
    public Room with(Map<Quota, QuotaUsage> later) {
        return new Room(
                quotas.stream()
                        .map(usage -> later.getOrDefault(usage.quota(), usage))
                        .toList(),
                pause);
    }
}
