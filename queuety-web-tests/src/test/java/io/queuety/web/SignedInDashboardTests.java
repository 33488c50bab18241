package io.queuety.web;

import static org.assertj.core.api.Assertions.assertThat;
import static org.springframework.security.config.Customizer.withDefaults;

import io.queuety.QueuetyRateLimiter;
import io.queuety.browser.Browser;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.openqa.selenium.Keys;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.config.annotation.web.builders.HttpSecurity;
import org.springframework.security.web.SecurityFilterChain;

/** The dashboard's own script finds the endpoint and the CSRF token behind a sign-in form. */
class SignedInDashboardTests {

    private static final String EXPOSED = "management.endpoints.web.exposure.include=queuety";
    private static final String WRITABLE = "management.endpoint.queuety.access=unrestricted";

    @AutoClose
    private final Browser browser = new Browser();

    @Test
    void withTheTokenInTheSessionOnWebFlux() {
        try (ConfigurableApplicationContext host = Host.start(
                EXPOSED, WRITABLE, "spring.main.web-application-type=reactive", "spring.webflux.base-path=/shop")) {
            signInAndPause(host);
        }
    }

    @Test
    void withTheTokenInACookieOnMvc() {
        try (ConfigurableApplicationContext host =
                Host.start(CookieTokens.class, EXPOSED, WRITABLE, "server.servlet.context-path=/shop")) {
            signInAndPause(host);

            browser.open(Host.origin(host, "server") + "/shop/actuator/queuety/ui#/jobs");
            browser.sees("h1", "Jobs");
            browser.forgetCookies();
            browser.sees("#trouble", "You are signed out");
        }
    }

    private void signInAndPause(ConfigurableApplicationContext host) {
        String dashboard = Host.origin(host, "server") + "/shop/actuator/queuety/ui";
        browser.open(dashboard);
        browser.fill("username", Host.USER);
        browser.fill("password", Host.PASSWORD + Keys.ENTER);
        browser.click("bill");
        browser.click("Pause");

        browser.sees("#notice", "Paused bill");
        assertThat(host.getBean(QueuetyRateLimiter.class).status("bill").paused())
                .isTrue();
    }

    static class CookieTokens {

        @Bean
        SecurityFilterChain security(HttpSecurity http) {
            return http.authorizeHttpRequests(requests -> requests.anyRequest().authenticated())
                    .formLogin(withDefaults())
                    .csrf(csrf -> csrf.spa())
                    .build();
        }
    }
}
