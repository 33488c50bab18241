package io.queuety.actuate;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.InvocationContext;
import org.springframework.boot.actuate.endpoint.OperationArgumentResolver;
import org.springframework.boot.actuate.endpoint.OperationType;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvoker;
import org.springframework.boot.actuate.endpoint.invoke.OperationInvokerAdvisor;
import org.springframework.boot.actuate.endpoint.invoke.OperationParameters;

/** Gives the endpoint's operations the whole {@link Request}. Actuator itself drops parameters that they don't name. */
final class RequestAdvisor implements OperationInvokerAdvisor {

    @Override
    public OperationInvoker apply(
            EndpointId endpoint, OperationType type, OperationParameters parameters, OperationInvoker invoker) {
        return endpoint.equals(QueuetyEndpoint.ENDPOINT_ID) ? context -> invoker.invoke(withRequest(context)) : invoker;
    }

    private static InvocationContext withRequest(InvocationContext context) {
        Map<String, Object> parameters = new HashMap<>(context.getArguments());
        // A parameter named path would replace the route, and so pass the host's rule for the route that was asked for.
        if (parameters.get("path") instanceof String[]) {
            parameters.remove("path");
        }
        return new InvocationContext(
                Objects.requireNonNull(context.resolveArgument(SecurityContext.class)),
                context.getArguments(),
                OperationArgumentResolver.of(Request.class, () -> new Request(parameters)));
    }
}
