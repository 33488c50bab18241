package io.queuety.contract;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.JobRequest;
import io.queuety.JobStatus;
import io.queuety.support.ScratchDatabase;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One tenant with a backlog, among many other keys. */
@Tag("slow")
abstract class ManyKeysContract extends Part {

    private static final String TENANT = "m-tenant";
    private static final int RIVALS = 200;
    private static final int ROUNDS = 4;

    /** Handler {@code b} is a twin of {@code a} that has no other keys. */
    private static final String[] TWINS = Stream.of("a", "b")
            .flatMap(handler -> Stream.of("max=1", "window=1h", "per-key=true")
                    .map(setting -> "handlers." + handler + ".rate-limit." + setting))
            .toArray(String[]::new);

    private static final String[] ONE_AT_A_TIME = with(TWINS, "handlers.a.concurrency=1", "handlers.b.concurrency=1");

    private final boolean dispatchesFast;

    ManyKeysContract(ScratchDatabase database) {
        super(database);
        dispatchesFast = database.url().startsWith("jdbc:postgresql:");
    }

    @Test
    void aKeyUsesEachOfItsWindowsAmongKeysWithFutureJobs() {
        App app = worker(TWINS);
        giveTheTenantBacklogs(app);
        app.queuety().dispatchAll(oneForEachKey(dispatchesFast ? 50_000 : 10_000, A.delay(ofDays(1))));

        assertKeepsUpWithItsTwin(app);
    }

    @ParameterizedTest(name = "with a concurrency: {0}")
    @ValueSource(booleans = {false, true})
    void aKeyUsesEachOfItsWindowsAmongFullKeys(boolean concurrency) {
        int keys = dispatchesFast ? 3_000 : 1_000;
        App filler = worker(TWINS);
        filler.queuety().dispatchAll(oneForEachKey(keys, A));
        filler.awaitCount(JobStatus.COMPLETED, keys);
        filler.close();
        App app = worker(concurrency ? ONE_AT_A_TIME : TWINS);
        giveTheTenantBacklogs(app);
        app.queuety().dispatchAll(oneForEachKey(keys, A));

        assertKeepsUpWithItsTwin(app);
        assertThat(app.script().calls("a")).extracting(Script.Call::key).containsOnly(TENANT);
    }

    @Test
    void aKeyGetsItsTurnsAmongKeysThatKeepGettingJobs() {
        assertGetsOneStartARound((number, served) -> served.orElse("k" + number));
    }

    @Test
    void aKeyGetsItsTurnsAmongEverNewAscendingKeys() {
        assertGetsOneStartARound((number, served) -> "n" + (100_000 + number));
    }

    @Test
    void aKeyGetsItsTurnsAmongEverNewDescendingKeys() {
        assertGetsOneStartARound((number, served) -> "k" + (999_999 - number));
    }

    /** Names the key of a rival's job, from its number and the key of the job that it replaces. */
    private interface RivalKeys {
        String next(int number, Optional<String> served);
    }

    /** Each rival's job dispatches another, so that the same number of rivals always wait. */
    private void assertGetsOneStartARound(RivalKeys keys) {
        App app = worker("limits.api.max=50", "limits.api.window=200ms", "handlers.a.limits=api");
        AtomicInteger numbers = new AtomicInteger();
        app.script().on("a", (payload, job) -> {
            if (!job.key().orElseThrow().equals(TENANT)) {
                app.dispatch(A.key(keys.next(numbers.getAndIncrement(), job.key())));
            }
        });
        List<JobRequest> backlog = new ArrayList<>(Collections.nCopies(2_000, A.key(TENANT)));
        for (int i = 0; i < RIVALS; i++) {
            backlog.add(A.key(keys.next(numbers.getAndIncrement(), Optional.empty())));
        }
        app.queuety().dispatchAll(backlog);

        int starts = ROUNDS * (RIVALS + 1);
        soon().until(() -> app.script().calls().size() >= starts);

        assertThat(tenantsStarts(app.script().calls().subList(0, starts)))
                .as("the tenant's share of %d starts", starts)
                .isBetween(ROUNDS - 1L, ROUNDS + 1L);
    }

    private static void giveTheTenantBacklogs(App app) {
        for (JobRequest request : List.of(A, B)) {
            app.limiter().register(request.handler(), TENANT, 2, ofMillis(150));
            // An old backlog: being the latest to get a job must not be what gets a key served.
            app.dispatch(1_000, request.key(TENANT).runAt(Instant.now().minus(HOUR)));
        }
        soon().until(() -> tenantsStarts(app.script().calls("a")) > 0);
    }

    private static void assertKeepsUpWithItsTwin(App app) {
        long before = tenantsStarts(app.script().calls("a"));
        int twinBefore = app.script().calls("b").size();

        soon().until(() -> app.script().calls("b").size() >= twinBefore + 24);

        assertThat(tenantsStarts(app.script().calls("a")) - before)
                .as("the tenant's starts while its twin made 24")
                .isGreaterThanOrEqualTo(18);
    }

    private static long tenantsStarts(List<Script.Call> calls) {
        return calls.stream().filter(call -> call.key().equals(TENANT)).count();
    }

    /** Half of the keys sort before the tenant's, and half after it. */
    private static List<JobRequest> oneForEachKey(int keys, JobRequest request) {
        return IntStream.range(0, keys)
                .mapToObj(i -> request.key((i % 2 == 0 ? "k" : "n") + i))
                .toList();
    }
}
