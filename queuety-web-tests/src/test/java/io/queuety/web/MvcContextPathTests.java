package io.queuety.web;

import java.util.List;

class MvcContextPathTests extends EndpointContract {

    @Override
    List<String> properties() {
        return List.of("server.servlet.context-path=/shop", "spring.mvc.servlet.path=/api");
    }

    @Override
    String endpoint() {
        return Host.origin(host, "server") + "/shop/api/actuator/queuety";
    }
}
