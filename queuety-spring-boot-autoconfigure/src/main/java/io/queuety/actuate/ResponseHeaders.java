package io.queuety.actuate;

import java.util.Map;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointProperties;

/** The headers of the endpoint's responses, which an Actuator operation cannot set. */
final class ResponseHeaders {

    static final Map<String, String> ALWAYS = Map.of(
            "Content-Security-Policy",
            "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
                    + "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
                    + "require-trusted-types-for 'script'; trusted-types 'none'",
            "X-Content-Type-Options",
            "nosniff",
            "Cache-Control",
            "no-store");

    /** The one route that gives out the host's CSRF token: making a token may start a session. */
    static final String CSRF_ROUTE = "/access";

    static final String CSRF_HEADER = "Queuety-Csrf-Header";
    static final String CSRF_TOKEN = "Queuety-Csrf-Token";

    private ResponseHeaders() {}

    /** Returns the endpoint's path within the application that serves Actuator. */
    static String endpointPath(WebEndpointProperties endpoints) {
        String path = endpoints.getPathMapping().getOrDefault(QueuetyEndpoint.ID, QueuetyEndpoint.ID);
        return (endpoints.getBasePath() + "/" + path).replaceAll("/+", "/");
    }
}
