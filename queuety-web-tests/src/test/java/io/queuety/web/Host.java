package io.queuety.web;

import io.queuety.JobContext;
import io.queuety.NonRetryableException;
import io.queuety.QueuetyHandler;
import io.queuety.RateLimit;
import java.util.stream.Stream;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.tomcat.autoconfigure.actuate.web.server.TomcatReactiveManagementContextAutoConfiguration;
import org.springframework.boot.tomcat.autoconfigure.reactive.TomcatReactiveWebServerAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.security.crypto.bcrypt.BCryptPasswordEncoder;
import org.springframework.security.crypto.password.PasswordEncoder;

/** A web application on H2, with Spring Security's defaults unless a test adds its own. */
// Without these two, a reactive host runs on Netty, as it would where Tomcat is absent.
@EnableAutoConfiguration(
        exclude = {
            TomcatReactiveWebServerAutoConfiguration.class,
            TomcatReactiveManagementContextAutoConfiguration.class
        })
class Host {

    static final String USER = "operator";
    static final String PASSWORD = "test-password";

    // Every request signs in, and at the usual strength that would be most of these tests' time.
    private static final PasswordEncoder QUICK_HASH = new BCryptPasswordEncoder(4);

    static ConfigurableApplicationContext start(Class<?> configuration, String... properties) {
        return new SpringApplicationBuilder(Host.class, configuration)
                .properties(
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "server.shutdown=immediate",
                        "spring.main.banner-mode=off",
                        "logging.level.root=warn",
                        "spring.security.user.name=" + USER,
                        "spring.security.user.password=" + QUICK_HASH.encode(PASSWORD))
                .run(Stream.of(properties).map(property -> "--" + property).toArray(String[]::new));
    }

    static ConfigurableApplicationContext start(String... properties) {
        return start(Host.class, properties);
    }

    /** Returns the address of the {@code server} or the {@code management} server. */
    static String origin(ConfigurableApplicationContext host, String server) {
        return "http://127.0.0.1:" + host.getEnvironment().getRequiredProperty("local." + server + ".port");
    }

    @Bean
    PasswordEncoder passwordEncoder() {
        return QUICK_HASH;
    }

    @Bean
    Billing billing() {
        return new Billing();
    }

    static class Billing {

        @QueuetyHandler(value = "bill", rateLimit = @RateLimit(max = 1, window = "1h", perKey = true))
        public void bill(String card) {}

        @QueuetyHandler("transcribe")
        public void transcribe(String tape, JobContext job) throws Exception {
            job.reportResult(job.step("listen", String.class, () -> tape));
        }

        @QueuetyHandler("refund")
        public void refund(String card) {
            throw new NonRetryableException("No such card:\n" + card, new IllegalStateException(card));
        }
    }
}
