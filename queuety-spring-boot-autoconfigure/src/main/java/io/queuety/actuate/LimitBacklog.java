package io.queuety.actuate;

import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The unfinished jobs that take from one limit, through their handler or by naming it.
 *
 * @param due how many of them are due
 * @param dueAmount the places, or the cost in the limit's unit, that the due ones take; empty if it is not known
 * @param namedBy the handlers of the jobs that take from it only because they name a limit
 * @param named the lists of limits that those jobs name
 */
record LimitBacklog(long due, Optional<Double> dueAmount, Set<String> namedBy, Set<List<String>> named) {

    static final LimitBacklog NONE = new LimitBacklog(0, Optional.of(0.0), Set.of(), Set.of());
}
