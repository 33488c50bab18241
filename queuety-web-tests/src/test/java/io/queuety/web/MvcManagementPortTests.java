package io.queuety.web;

import java.util.List;

class MvcManagementPortTests extends EndpointContract {

    @Override
    List<String> properties() {
        return List.of(
                "management.server.port=0",
                "management.server.address=127.0.0.1",
                "management.server.base-path=/manage",
                "management.endpoints.web.base-path=/",
                "management.endpoints.web.path-mapping.queuety=work");
    }

    @Override
    String endpoint() {
        return Host.origin(host, "management") + "/manage/work";
    }
}
