package io.queuety.actuate;

import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointProperties;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.http.HttpHeaders;
import org.springframework.security.web.server.csrf.CsrfToken;
import org.springframework.web.server.WebFilter;
import org.springframework.web.util.pattern.PathPattern;
import org.springframework.web.util.pattern.PathPatternParser;
import reactor.core.publisher.Mono;

/** Sets the {@link ResponseHeaders} on Spring WebFlux, in whichever context serves Actuator. */
@ManagementContextConfiguration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
@ConditionalOnBean(QueuetyEndpoint.class)
final class ReactiveHeadersConfiguration {

    @Bean
    WebFilter queuetyHeaders(WebEndpointProperties endpoints) {
        return at(ResponseHeaders.endpointPath(endpoints) + "/**", (exchange, chain) -> {
            exchange.getResponse().getHeaders().setAll(ResponseHeaders.ALWAYS);
            return chain.filter(exchange);
        });
    }

    private static WebFilter at(String path, WebFilter filter) {
        PathPattern pattern = PathPatternParser.defaultInstance.parse(path);
        return (exchange, chain) ->
                pattern.matches(exchange.getRequest().getPath().pathWithinApplication())
                        ? filter.filter(exchange, chain)
                        : chain.filter(exchange);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(CsrfToken.class)
    static class Csrf {

        @Bean
        WebFilter queuetyCsrfToken(WebEndpointProperties endpoints) {
            return at(ResponseHeaders.endpointPath(endpoints) + ResponseHeaders.CSRF_ROUTE, (exchange, chain) -> {
                HttpHeaders headers = exchange.getResponse().getHeaders();
                return exchange.<Mono<CsrfToken>>getAttributeOrDefault(CsrfToken.class.getName(), Mono.empty())
                        .doOnNext(token -> {
                            headers.set(ResponseHeaders.CSRF_HEADER, token.getHeaderName());
                            headers.set(ResponseHeaders.CSRF_TOKEN, token.getToken());
                        })
                        .then(Mono.defer(() -> chain.filter(exchange)));
            });
        }
    }
}
