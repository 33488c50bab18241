package io.queuety.web;

import java.util.List;

class WebFluxManagementPortTests extends EndpointContract {

    @Override
    List<String> properties() {
        return List.of(
                "spring.main.web-application-type=reactive",
                "management.server.port=0",
                "management.server.address=127.0.0.1");
    }

    @Override
    String endpoint() {
        return Host.origin(host, "management") + "/actuator/queuety";
    }
}
