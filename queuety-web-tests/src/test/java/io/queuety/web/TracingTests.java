package io.queuety.web;

import static io.queuety.browser.Browser.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.tracing.TraceContext;
import io.micrometer.tracing.Tracer;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyTemplate;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

class TracingTests {

    private static final String DATABASE = "spring.datasource.url=jdbc:h2:mem:tracing";
    private static final String TRACE = "0af7651916cd43dd8448eb211c80319c";
    private static final String CALLER = "b7ad6b7169203331";

    @Test
    void aTraceGoesFromTheRequestThroughTheDatabaseToTheHandler() {
        try (ConfigurableApplicationContext web = Host.start(Orders.class, DATABASE, "queuety.worker.enabled=false")) {
            Client client = new Client(Host.origin(web, "server"));
            String id = client.send(
                            client.signedIn("/order").header("traceparent", "00-" + TRACE + "-" + CALLER + "-01"))
                    .body();

            try (ConfigurableApplicationContext worker =
                    Host.start(Shipping.class, DATABASE, "spring.main.web-application-type=none")) {
                Shipping shipping = worker.getBean(Shipping.class);
                eventually(() -> assertThat(shipping.logContext).isNotNull());

                assertThat(shipping.span.traceId()).isEqualTo(TRACE);
                assertThat(shipping.span.parentId()).isNotNull().isNotEqualTo(CALLER);
                assertThat(shipping.logContext)
                        .containsEntry("traceId", TRACE)
                        .containsEntry("queuety.job", id)
                        .containsEntry("queuety.handler", "ship")
                        .containsEntry("queuety.attempt", "1");
            }
        }
    }

    @RestController
    static class Orders {

        private final QueuetyTemplate queuety;

        Orders(QueuetyTemplate queuety) {
            this.queuety = queuety;
        }

        @GetMapping("/order")
        long order() {
            return queuety.dispatch("ship", "parcel");
        }
    }

    static class Shipping {

        private final Tracer tracer;
        volatile TraceContext span;
        volatile Map<String, String> logContext;

        Shipping(Tracer tracer) {
            this.tracer = tracer;
        }

        @QueuetyHandler("ship")
        public void ship(String parcel) {
            span = tracer.currentTraceContext().context();
            logContext = MDC.getCopyOfContextMap();
        }
    }
}
