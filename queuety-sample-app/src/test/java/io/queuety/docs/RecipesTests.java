package io.queuety.docs;

import static io.queuety.Outcome.COMPLETED;
import static io.queuety.Outcome.DEFERRED;
import static io.queuety.Outcome.FAILED;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.mockito.Mockito.mock;
import static org.springframework.test.util.ReflectionTestUtils.invokeMethod;
import static org.springframework.test.web.client.match.MockRestRequestMatchers.requestTo;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withStatus;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withSuccess;
import static org.springframework.test.web.client.response.MockRestResponseCreators.withTooManyRequests;

import io.queuety.LogEntry;
import io.queuety.QueuetyRateLimiter;
import io.queuety.test.QueuetyTester;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.env.YamlPropertySourceLoader;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.core.io.ByteArrayResource;
import org.springframework.http.HttpHeaders;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.mail.MailSender;
import org.springframework.test.web.client.MockRestServiceServer;
import org.springframework.util.ClassUtils;
import org.springframework.web.client.HttpClientErrorException;
import org.springframework.web.client.RestClient;

/** Runs the recipes, Java and YAML, as the page has them, and checks what it says of them. */
class RecipesTests {

    private static ClassLoader recipes;
    private static MockRestServiceServer endpoints;
    private static ConfigurableApplicationContext context;
    private static QueuetyTester tester;
    private static QueuetyRateLimiter limiter;

    @EnableAutoConfiguration
    static class Host {}

    @BeforeAll
    static void start(@TempDir Path classes) throws IOException {
        Page page = new Page(Page.ROOT.resolve("docs/recipes.md"));
        assertThat(page.compile(classes)).isEmpty();
        recipes = new URLClassLoader(new URL[] {classes.toUri().toURL()}, RecipesTests.class.getClassLoader());

        StandardEnvironment environment = new StandardEnvironment();
        for (MatchResult block : page.blocks("yaml")) {
            new YamlPropertySourceLoader()
                    .load(
                            "block at " + block.start(),
                            new ByteArrayResource(block.group(1).getBytes(UTF_8)))
                    .forEach(environment.getPropertySources()::addLast);
        }
        RestClient.Builder http = RestClient.builder();
        endpoints = MockRestServiceServer.bindTo(http).ignoreExpectOrder(true).build();
        Object llm = Proxy.newProxyInstance(
                recipes,
                new Class<?>[] {type("Llm")},
                (proxy, method, arguments) -> method.getName().equals("ask")
                        ? answer((String) arguments[0])
                        : method.invoke("Llm", arguments));

        context = new SpringApplicationBuilder(Host.class)
                .sources(Stream.of("Summaries", "Chat", "Mail", "Exports", "Webhooks")
                        .map(RecipesTests::type)
                        .toArray(Class<?>[]::new))
                .environment(environment)
                .web(WebApplicationType.NONE)
                .initializers(host -> {
                    host.getBeanFactory().registerSingleton("llm", llm);
                    host.getBeanFactory().registerSingleton("http", http.build());
                    host.getBeanFactory().registerSingleton("sender", mock(MailSender.class));
                })
                .run("--spring.config.name=none", "--queuety.worker.enabled=false");
        tester = context.getBean(QueuetyTester.class);
        limiter = context.getBean(QueuetyRateLimiter.class);
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    @BeforeEach
    void reset() {
        tester.reset();
        endpoints.reset();
    }

    @Test
    void summariesLeaveTheReserveToChat() {
        for (int n = 0; n < 30; n++) {
            call("Summaries", "request", make("Article", n, ""));
        }

        assertThat(tester.drain()).hasSize(25);
        assertThat(Stream.generate(RecipesTests::chat).limit(6)).containsExactly(200, 200, 200, 200, 200, 429);
    }

    @Test
    void aRefusedSummaryPausesChatToo() {
        call("Summaries", "request", make("Article", 1, "refuse"));

        assertThat(tester.drain()).extracting(LogEntry::outcome).containsExactly(DEFERRED);
        assertThat(chat()).isEqualTo(429);

        tester.advance(Duration.ofHours(1));
        assertThat(chat()).isEqualTo(200);
    }

    @Test
    void aPasswordResetPassesTheNewsletter() {
        Object email = make("Email", "user@example.com", "News", "Hello!");
        call("Mail", "newsletter", Collections.nCopies(40, email));
        assertThat(tester.drain()).hasSize(14);

        call("Mail", "passwordReset", email);
        tester.advance(Duration.ofSeconds(1));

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

    private static Object answer(String prompt) {
        if (prompt.equals("refuse")) {
            HttpHeaders headers = new HttpHeaders();
            headers.set(HttpHeaders.RETRY_AFTER, "3600");
            throw HttpClientErrorException.create(HttpStatus.TOO_MANY_REQUESTS, "", headers, null, null);
        }
        return make("Answer", "Yes.", 1_000L);
    }

    private static int chat() {
        return ((ResponseEntity<?>) call("Chat", "chat", "?")).getStatusCode().value();
    }

    private static Class<?> type(String name) {
        return ClassUtils.resolveClassName(Page.PACKAGE + "." + name, recipes);
    }

    private static Object make(String type, Object... components) {
        return BeanUtils.instantiateClass(type(type).getDeclaredConstructors()[0], components);
    }

    private static Object call(String bean, String method, Object argument) {
        return invokeMethod(context.getBean(type(bean)), method, argument);
    }
}
