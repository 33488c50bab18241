package io.queuety.web;

import java.util.List;

class WebFluxBasePathTests extends EndpointContract {

    @Override
    List<String> properties() {
        return List.of("spring.main.web-application-type=reactive", "spring.webflux.base-path=/shop");
    }

    @Override
    String endpoint() {
        return Host.origin(host, "server") + "/shop/actuator/queuety";
    }
}
