package io.queuety.internal.claim;

import io.queuety.internal.limit.CandidateQueue;
import io.queuety.internal.limit.Demand;
import java.util.List;

/**
 * The jobs that one selection chooses from.
 *
 * @param demands those of the queues that are under limits
 * @param inTheWay jobs that an open dispatch holds as its duplicates, and that hide the jobs behind them
 * @param expired jobs under limits that have expired
 */
record Candidates(List<CandidateQueue> queues, List<Demand> demands, List<Long> inTheWay, List<Long> expired) {}
