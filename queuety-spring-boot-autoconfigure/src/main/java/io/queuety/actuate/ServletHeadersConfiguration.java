package io.queuety.actuate;

import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.util.function.BiConsumer;
import org.springframework.boot.actuate.autoconfigure.endpoint.web.WebEndpointProperties;
import org.springframework.boot.actuate.autoconfigure.web.ManagementContextConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.security.web.csrf.CsrfToken;
import org.springframework.web.servlet.HandlerInterceptor;
import org.springframework.web.servlet.handler.MappedInterceptor;

/** Sets the {@link ResponseHeaders} on Spring MVC, in whichever context serves Actuator. */
@ManagementContextConfiguration(proxyBeanMethods = false)
@ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
@ConditionalOnClass(MappedInterceptor.class)
@ConditionalOnBean(QueuetyEndpoint.class)
final class ServletHeadersConfiguration {

    @Bean
    MappedInterceptor queuetyHeaders(WebEndpointProperties endpoints) {
        return before(
                ResponseHeaders.endpointPath(endpoints) + "/**",
                (request, response) -> ResponseHeaders.ALWAYS.forEach(response::setHeader));
    }

    private static MappedInterceptor before(String path, BiConsumer<HttpServletRequest, HttpServletResponse> step) {
        return new MappedInterceptor(new String[] {path}, new HandlerInterceptor() {
            @Override
            public boolean preHandle(HttpServletRequest request, HttpServletResponse response, Object handler) {
                step.accept(request, response);
                return true;
            }
        });
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(CsrfToken.class)
    static class Csrf {

        @Bean
        MappedInterceptor queuetyCsrfToken(WebEndpointProperties endpoints) {
            return before(ResponseHeaders.endpointPath(endpoints) + ResponseHeaders.CSRF_ROUTE, (request, response) -> {
                if (request.getAttribute(CsrfToken.class.getName()) instanceof CsrfToken token) {
                    response.setHeader(ResponseHeaders.CSRF_HEADER, token.getHeaderName());
                    response.setHeader(ResponseHeaders.CSRF_TOKEN, token.getToken());
                }
            });
        }
    }
}
