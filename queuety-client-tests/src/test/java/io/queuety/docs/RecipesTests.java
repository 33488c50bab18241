package io.queuety.docs;

import static io.queuety.Outcome.COMPLETED;
import static io.queuety.Outcome.DEFERRED;
import static io.queuety.Outcome.FAILED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.springframework.test.web.client.match.MockRestRequestMatchers.requestTo;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withStatus;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withSuccess;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withTooManyRequests;

import io.queuety.Job;
import io.queuety.JobQuery;
import io.queuety.JobRequest;
import io.queuety.Limit;
import io.queuety.LogEntry;
import io.queuety.Outcome;
import io.queuety.PermitRefusedException;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyRateLimiter;
import io.queuety.QueuetySchedules;
import io.queuety.QueuetyTemplate;
import io.queuety.clients.standin.Account;
import io.queuety.clients.standin.Answer;
import io.queuety.clients.standin.Endpoint;
import io.queuety.clients.standin.FixedWindows;
import io.queuety.clients.standin.Meter;
import io.queuety.clients.standin.StandIn;
import io.queuety.clients.standin.Stranger;
import io.queuety.clients.standin.TokenBucket;
import io.queuety.test.QueuetyTester;
import java.io.IOException;
import java.math.BigDecimal;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.YearMonth;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.slf4j.MDC;
import org.springframework.http.HttpStatus;
import org.springframework.http.MediaType;
import org.springframework.security.authentication.TestingAuthenticationToken;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.security.core.userdetails.User;
import org.springframework.security.provisioning.UserDetailsManager;
import org.springframework.test.web.client.MockRestServiceServer;
import org.springframework.web.client.RestClient;

/** Runs the recipes, and checks what the page says of them. */
class RecipesTests {

    private static final Duration HOUR = Duration.ofHours(1);
    private static final Answer REFUSAL =
            Answer.of(429).with("retry-after", "3600").notToBeRetried();

    private static StandIn standIn;
    private static MockRestServiceServer endpoints;
    private static RecipeApplication recipes;
    private static QueuetyTester tester;
    private static QueuetyRateLimiter limiter;

    private Account account;

    @BeforeAll
    static void start(@TempDir Path classes) throws IOException {
        standIn = StandIn.start();
        RestClient.Builder http = RestClient.builder();
        endpoints = MockRestServiceServer.bindTo(http).ignoreExpectOrder(true).build();
        recipes = RecipeApplication.start(withVariants(classes), classes, standIn, http.build());
        tester = recipes.context().getBean(QueuetyTester.class);
        limiter = recipes.context().getBean(QueuetyRateLimiter.class);
    }

    @AfterAll
    static void stop() {
        standIn.close();
        recipes.context().close();
    }

    @BeforeEach
    void reset() {
        tester.reset();
        endpoints.reset();
        account = standIn.open(new Account(Map.of()));
    }

    @ParameterizedTest
    @CsvSource({
        "translate, claude, 1",
        "summarize, openai, 1",
        "classify, openai, 1",
        "draft, claude, 1",
        "research, openai, 5"
    })
    void aProvidersQuotaIsLearnedAndItsRefusalDefersTheJob(String handler, String limit, int calls) {
        account = standIn.open(new Account(Map.of(Meter.REQUESTS, new TokenBucket(6_000, Duration.ofMinutes(1)))));
        dispatch(JobRequest.of(handler, "Text"));

        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(COMPLETED);
        assertThat(account.calls()).hasSize(calls);
        assertThat(limiter.status(limit).limit().orElseThrow().max()).isEqualTo(6_000);

        account.answerNext(REFUSAL);
        dispatch(JobRequest.of(handler, "Text"));
        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(DEFERRED);
    }

    @Test
    void aTenantOutOfMoneyWaitsForItsUpgradeAndIsBilledWhatTheProviderCharged() {
        YearMonth month = advanceToNextMonth();
        limiter.registerUnit("spend", "acme", "micros", 20_000);
        for (int i = 0; i < 5; i++) {
            recipes.call("Tenants", "submit", "acme", true, "Text");
        }

        assertThat(tester.drain()).filteredOn(run -> run.outcome() == COMPLETED).hasSizeBetween(1, 3);
        recipes.call("Tenants", "upgrade", "acme", 1L);
        tester.drain();

        assertThat(account.calls()).hasSize(5);
        long micros = account.calls().stream()
                .mapToLong(call -> 3 * call.input() + 15 * call.output())
                .sum();
        assertThat(recipes.call("Tenants", "invoices", month)).isEqualTo(Map.of("acme", BigDecimal.valueOf(micros, 6)));
    }

    @Test
    void aWebRequestIsBilledToItsTenantAndRefusedOnceTheMoneyIsGone() {
        YearMonth month = advanceToNextMonth();
        assertThat(recipes.call("Tenants", "chat", "acme", "Text")).isInstanceOf(String.class);

        long micros = account.calls().stream()
                .mapToLong(call -> 3 * call.input() + 15 * call.output())
                .sum();
        assertThat(recipes.call("Tenants", "invoices", month)).isEqualTo(Map.of("acme", BigDecimal.valueOf(micros, 6)));

        limiter.registerUnit("spend", "acme", "micros", micros + 10_000);
        assertThatThrownBy(() -> recipes.call("Tenants", "chat", "acme", "Text"))
                .isInstanceOf(PermitRefusedException.class);
        assertThat(account.calls()).hasSize(1);
    }

    @Test
    void eachAsynchronousCallIsSettledByItsUsage() {
        limiter.registerUnit("claude", "output", 10_000);
        dispatch(JobRequest.of("draft_all", List.of("Cats", "Dogs", "Mice")));

        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(COMPLETED);
        assertThat(limiter.status("claude").units().get("output").used()).isEqualTo(3 * 400);
    }

    @Test
    void threeParagraphsShareOneRequestAndEachGetsItsVector() {
        account.answerNext(Answer.of(200).body("""
            {"object": "list", "model": "stand-in", "usage": {"prompt_tokens": 9, "total_tokens": 9}, "data": [
             {"object": "embedding", "index": 2, "embedding": [2.5]}, {"object": "embedding", "index": 0, "embedding": [0.5]},
             {"object": "embedding", "index": 1, "embedding": [1.5]}]}"""));
        List<Long> ids = Stream.of("Cats", "Dogs", "Mice")
                .map(text -> dispatch(JobRequest.of("embed", text)))
                .toList();
        tester.advance(Duration.ofSeconds(2));

        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(COMPLETED, COMPLETED, COMPLETED);
        assertThat(account.calls()).hasSize(1);
        assertThat(ids)
                .map(id -> jobs().result(id, double[].class).orElseThrow()[0])
                .containsExactly(0.5, 1.5, 2.5);
    }

    @Test
    void aMessageBatchIsSubmittedOnceAndEachLookIsOneCall() {
        Stream.of("in_progress", "in_progress", "in_progress", "ended")
                .forEach(status -> account.answerNext(
                        Answer.of(200).body("{\"id\": \"b1\", \"processing_status\": \"" + status + "\"}")));
        account.answerNext(Answer.of(200).body("""
            {"custom_id": "text-0", "result": {"type": "expired"}}
            {"custom_id": "text-1", "result": {"type": "succeeded", "message": %s}}
            """.formatted(Endpoint.MESSAGES.body(10, 2))));
        long id = dispatch(JobRequest.of("review_all", List.of("Cats", "Dogs")));

        for (Outcome expected : List.of(Outcome.SUSPENDED, Outcome.SUSPENDED, COMPLETED)) {
            assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(expected);
            tester.advance(Duration.ofMinutes(5));
        }

        assertThat(account.calls()).hasSize(5);
        assertThat(jobs().result(id, String[].class).orElseThrow()).containsExactly("text-1");
    }

    @Test
    void aWebhookEndsTheWaitForATranscriptThatWasOrderedOnce() {
        endpoints.expect(requestTo("/transcripts")).andRespond(withSuccess("t1", MediaType.TEXT_PLAIN));
        long id = dispatch(JobRequest.of("transcribe", URI.create("/talk.mp3")));
        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(Outcome.SUSPENDED);

        recipes.call("Transcriptions", "finished", "t1", "Hello!");

        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(COMPLETED);
        assertThat(jobs().result(id, String.class)).contains("Hello!");
    }

    @Test
    void anErasedCustomerHasNoJobLeftAndGetsNoMore() {
        for (String customer : List.of("ann", "bob")) {
            recipes.call("Customers", "subscribe", customer, "Cats");
            dispatch(JobRequest.of("send-invoice", 1).key(customer));
        }
        tester.drain();

        assertThat(call("Customers", "erase", "ann")).isNotEqualTo(0L);
        tester.advance(Duration.ofDays(1));
        tester.drain();

        assertThat(jobs().count(JobQuery.all().key("ann"))).isZero();
        assertThat(jobs().search(JobQuery.all().key("bob"), 0, 10))
                .extracting(Job::handler)
                .contains("digest", "send-invoice");
    }

    @Test
    void aRefusalOfOneTenantsContactPausesAllTenants() {
        account.answerNext(Answer.of(200), REFUSAL);
        Stream.of("a", "b", "c")
                .forEach(tenant -> dispatch(JobRequest.of("sync_contact", 1).key(tenant)));

        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(COMPLETED, DEFERRED);
    }

    @Test
    void gitHubsHeadersHoldOneInstallationAlone() {
        standIn.open(
                new Account(Map.of(Meter.REQUESTS, new FixedWindows(5_000, HOUR)), Stranger.atEachReset(4_998, HOUR)));
        IntStream.range(0, 4).forEach(n -> call("Issues", "request", make("Repository", "busy", "acme", "shop")));

        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(COMPLETED, COMPLETED);
        assertThat(limiter.isLimited("github", "busy")).isTrue();
        assertThat(limiter.isLimited("github", "other")).isFalse();
    }

    @Test
    void theDailyQuotaComesBackAtItsReset() {
        limiter.registerMax("geocoder-day", 2);
        // Away from midnight, whenever the test runs.
        tester.advance(Duration.between(
                Instant.now(),
                limiter.status("geocoder-day")
                        .limit()
                        .orElseThrow()
                        .nextReset()
                        .orElseThrow()
                        .plus(HOUR)));
        IntStream.range(0, 3).forEach(n -> dispatch(JobRequest.of("geocode", "Main Street")));

        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(COMPLETED, COMPLETED);

        tester.advance(limiter.timeUntilAvailable("geocoder-day"));
        account.answerNext(REFUSAL);
        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(DEFERRED);
    }

    @Test
    void aPasswordResetPassesTheNewsletter() {
        Limit declared = limiter.status("mail-second").limit().orElseThrow();
        assertThat(declared.window()).hasSeconds(1);
        // The clock runs on during a drain, which may take longer than a second.
        limiter.register("mail-second", declared.max(), Duration.ofMinutes(1));
        Object email = make("Email", "user@example.com", "News", "Hello!");
        call("Mail", "newsletter", Collections.nCopies(40, email));
        assertThat(tester.drain()).hasSize(14);

        call("Mail", "passwordReset", email);
        tester.advance(Duration.ofMinutes(1));

        List<Long> ids = tester.drain().stream().map(LogEntry::jobId).toList();
        assertThat(ids).startsWith(Collections.max(ids));
        assertThat(limiter.status("mail-day").used()).isEqualTo(14 + ids.size()).isGreaterThanOrEqualTo(28);
    }

    @Test
    void eachTenantHasItsOwnPlan() {
        call("Exports", "upgrade", "paying");
        for (int n = 0; n < 12; n++) {
            call("Exports", "request", make("Export", "free", n));
            call("Exports", "request", make("Export", "paying", n));
        }

        assertThat(tester.drain()).hasSize(10 + 12);

        call("Exports", "downgrade", "paying");
        assertThat(limiter.isLimited("export", "paying")).isTrue();
    }

    @Test
    void anEndpointIsFullWhileItIsCalled() {
        List<Boolean> full = new ArrayList<>();
        endpoints.expect(requestTo("/slow")).andRespond(request -> {
            full.add(limiter.isLimited("endpoint", "slow"));
            full.add(limiter.isLimited("endpoint", "other"));
            return withSuccess().createResponse(request);
        });
        call("Webhooks", "publish", make("Delivery", "slow", URI.create("/slow"), "{}"));

        tester.drain();

        assertThat(full).containsExactly(true, false);
        assertThat(limiter.isLimited("endpoint", "slow")).isFalse();
    }

    @Test
    void aRefusalPausesOneEndpointAlone() {
        endpoints.expect(requestTo("/busy")).andRespond(withTooManyRequests(60));
        endpoints.expect(requestTo("/well")).andRespond(withSuccess());
        endpoints.expect(requestTo("/gone")).andRespond(withStatus(HttpStatus.GONE));
        Stream.of("busy", "busy", "well", "gone")
                .forEach(id -> call("Webhooks", "publish", make("Delivery", id, URI.create("/" + id), "{}")));

        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactlyInAnyOrder(DEFERRED, COMPLETED, FAILED);
    }

    @Test
    @SuppressWarnings("unchecked")
    void theTenantTheUserAndTheRequestIdFollowOnlyTheirOwnJob() {
        ThreadLocal<String> tenant = (ThreadLocal<String>) recipes.constant("CarryTenant", "TENANT");
        UserDetailsManager users = recipes.context().getBean(UserDetailsManager.class);
        users.createUser(
                User.withUsername("ann").password("none").roles("CLERK").build());
        users.createUser(
                User.withUsername("bob").password("none").disabled(true).build());
        List<String> seen = new ArrayList<>();
        recipes.context().getBean(RecipeApplication.Witness.class).inJob = () -> {
            Authentication user = SecurityContextHolder.getContext().getAuthentication();
            seen.add(tenant.get() + " " + MDC.get("requestId") + " "
                    + (user == null ? null : user.getName() + user.getAuthorities()));
        };
        tenant.set("acme");
        MDC.put("requestId", "r1");
        for (String name : List.of("ann", "bob")) {
            SecurityContextHolder.getContext().setAuthentication(new TestingAuthenticationToken(name, "", "ROLE_GONE"));
            dispatch(JobRequest.of("send-invoice", 1));
        }
        tenant.remove();
        MDC.remove("requestId");
        SecurityContextHolder.clearContext();
        dispatch(JobRequest.of("send-invoice", 2));

        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(COMPLETED, FAILED, COMPLETED);
        assertThat(seen).containsExactly("acme r1 ann[ROLE_CLERK]", "null null null");
    }

    @Test
    void bothNamesShareOneLimitAndRetiringOneLeavesNothingOfIt() {
        QueuetySchedules schedules = recipes.context().getBean(QueuetySchedules.class);
        for (String handler : List.of("bill", "send-invoice")) {
            IntStream.range(0, 60).forEach(n -> dispatch(JobRequest.of(handler, n)));
            schedules.put(handler, "@hourly", ZoneOffset.UTC, JobRequest.of(handler, 0));
        }
        assertThat(tester.drain()).hasSize(100);

        call("Retirement", "retire", "bill");

        tester.advance(HOUR);
        assertThat(tester.drain()).extracting(LogEntry::handler).containsOnly("send-invoice");
    }

    /** The manual's page comes first, so that a complaint has its line numbers. */
    private static Page withVariants(Path directory) throws IOException {
        String variants = Files.readString(Path.of("src/test/resources/recipe-variants.md"));
        return new Page(Files.writeString(directory.resolve("recipes.md"), Page.RECIPES.text() + variants));
    }

    private static QueuetyJobRepository jobs() {
        return recipes.context().getBean(QueuetyJobRepository.class);
    }

    private static long dispatch(JobRequest request) {
        return recipes.context().getBean(QueuetyTemplate.class).dispatch(request);
    }

    private static Object make(String type, Object... components) {
        return recipes.make(type, components);
    }

    private static Object call(String bean, String method, Object argument) {
        return recipes.call(bean, method, argument);
    }

    /** Keeps a test's calls on one invoice and away from the budget's reset, whenever it runs. */
    private static YearMonth advanceToNextMonth() {
        YearMonth month = YearMonth.now(ZoneOffset.UTC).plusMonths(1);
        Instant start = month.atDay(1).atStartOfDay(ZoneOffset.UTC).toInstant();
        tester.advance(Duration.between(Instant.now(), start.plus(HOUR)));
        return month;
    }
}
