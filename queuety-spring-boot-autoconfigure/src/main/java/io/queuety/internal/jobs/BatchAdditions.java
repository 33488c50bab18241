package io.queuety.internal.jobs;

import io.queuety.JobRequest;
import io.queuety.internal.store.Batches;
import io.queuety.internal.store.Claim;
import io.queuety.internal.store.Dispatches.Stored;
import io.queuety.internal.store.NewJob;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.SerializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Keeps a job that runs again from adding to a batch what its earlier runs have added. There is one for each run.
 * Nothing says which job of a bulk run adds a request, so each of them has all that the run has added.
 */
public final class BatchAdditions {

    /** A handler calls {@code batches.add} without saying which job it runs. */
    private static final ThreadLocal<BatchAdditions> CURRENT = new ThreadLocal<>();

    /** Sorts a payload's entries, since the order of {@code Map.of} differs from one process to the next. */
    private static final JsonMapper SORTING = JsonMapper.builder()
            .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
            .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
            .build();

    private final Claim claim;

    /** The jobs that earlier runs have added and that this one has yet to ask for, by their requests' fingerprints. */
    private @Nullable Map<String, Queue<Long>> earlier;

    private BatchAdditions(Claim claim) {
        this.claim = claim;
    }

    /** Makes this thread's additions those of a run. */
    public static void enter(Claim claim) {
        CURRENT.set(new BatchAdditions(claim));
    }

    public static void leave() {
        CURRENT.remove();
    }

    /** Takes the requests as the caller gave them, the job that each has become, and what gives that one's JSON. */
    static List<Stored> add(
            Batches batches,
            long batch,
            List<JobRequest> requests,
            List<NewJob> jobs,
            Function<NewJob, String> payloadOf) {
        BatchAdditions run = CURRENT.get();
        return run == null || jobs.isEmpty()
                ? batches.add(batch, jobs, null)
                : run.addNew(batches, batch, requests, jobs, payloadOf);
    }

    private List<Stored> addNew(
            Batches batches,
            long batch,
            List<JobRequest> requests,
            List<NewJob> jobs,
            Function<NewJob, String> payloadOf) {
        Map<String, Queue<Long>> unmatched = earlier(batches);
        List<Optional<Stored>> found = new ArrayList<>();
        List<NewJob> fresh = new ArrayList<>();
        List<String> fingerprints = new ArrayList<>();
        for (int i = 0; i < jobs.size(); i++) {
            String fingerprint =
                    fingerprint(batch, requests.get(i), jobs.get(i).handler(), payloadOf.apply(jobs.get(i)));
            found.add(Optional.ofNullable(unmatched.get(fingerprint))
                    .map(Queue::poll)
                    .map(id -> new Stored(id, false)));
            if (found.get(i).isEmpty()) {
                fresh.add(jobs.get(i));
                fingerprints.add(fingerprint);
            }
        }
        Iterator<Stored> added = fresh.isEmpty()
                ? Collections.emptyIterator()
                : batches.add(batch, fresh, new Batches.Adder(claim, fingerprints))
                        .iterator();
        return found.stream().map(job -> job.orElseGet(added::next)).toList();
    }

    /** Reads them before this run's first addition, so that one run can add equal requests. */
    private Map<String, Queue<Long>> earlier(Batches batches) {
        if (earlier == null) {
            Map<String, Queue<Long>> read = new HashMap<>();
            if (claim.jobs().stream().anyMatch(job -> job.hold().token() > 1)) {
                batches.addedBefore(claim)
                        .forEach(addition -> read.computeIfAbsent(addition.fingerprint(), equal -> new ArrayDeque<>())
                                .add(addition.job()));
            }
            earlier = read;
        }
        return earlier;
    }

    /** Leaves out the trace and what interceptors add, which may differ in each run. */
    private static String fingerprint(long batch, JobRequest request, String handler, String payload) {
        List<String> options = Stream.of(
                        request.queue(),
                        request.priority(),
                        request.delay(),
                        request.runAt(),
                        request.maxAttempts(),
                        request.rateLimit(),
                        request.key(),
                        new TreeMap<>(request.keys()),
                        request.share(),
                        request.cost(),
                        request.limits(),
                        request.prerequisites(),
                        request.tag(),
                        request.uniqueId(),
                        request.uniqueness(),
                        request.debounce(),
                        request.expireAfter())
                .map(String::valueOf)
                .toList();
        byte[] json = SORTING.writeValueAsBytes(Arrays.asList(
                batch,
                handler,
                options,
                request.costs(),
                request.attributes(),
                SORTING.readValue(payload, Object.class)));
        try {
            return HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(json));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
