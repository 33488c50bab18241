package io.queuety.internal.handler;

import io.queuety.HandlerConfig;
import io.queuety.JobHandler;
import io.queuety.internal.limit.Bounds;
import io.queuety.internal.store.InvalidSettingsException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** The application's handlers. It has none until all singletons exist; then a bad one stops start-up. */
public final class ScannedHandlers implements Handlers, SmartInitializingSingleton {

    private static final Logger log = LoggerFactory.getLogger(ScannedHandlers.class);

    private final ConfigurableListableBeanFactory beans;
    private final AnnotationOptions annotations;
    private final PropertyOptions properties;
    private volatile Handlers settled = Settlement.EMPTY;

    public ScannedHandlers(
            ConfigurableListableBeanFactory beans, UnaryOperator<String> placeholders, PropertyOptions properties) {
        this.beans = beans;
        this.annotations = new AnnotationOptions(placeholders);
        this.properties = properties;
    }

    @Override
    public Map<String, Handler> byName() {
        return settled.byName();
    }

    @Override
    public List<NamedLimit> limits() {
        return settled.limits();
    }

    @Override
    public void afterSingletonsInstantiated() {
        // A lazy @Bean method that returns the interface hides its class's annotation until it has run.
        List<String> jobHandlers = List.of(beans.getBeanNamesForType(JobHandler.class));
        jobHandlers.stream().filter(beans::isSingleton).forEach(beans::getBean);

        List<Declaration> declarations = new HandlerScanner(beans).scan();
        jobHandlers.stream()
                .filter(bean -> !ScopedProxyUtils.isScopedTarget(bean))
                .filter(bean -> declarations.stream().map(Declaration::bean).noneMatch(bean::equals))
                .forEach(
                        bean -> log.warn("The JobHandler bean '{}' has no @QueuetyHandler, so it gets no jobs.", bean));
        settled = Settlement.of(candidates(declarations), properties);
    }

    private Map<String, Candidate> candidates(List<Declaration> declarations) {
        Map<String, Candidate> byName = new TreeMap<>();
        for (Declaration declaration : declarations) {
            Candidate handler = candidate(declaration);
            Candidate twin = byName.put(handler.name(), handler);
            if (twin != null) {
                throw new InvalidSettingsException(
                        "Two handlers are named " + Bounds.quote(handler.name()) + ": "
                                + twin.declaration().place() + " and " + declaration.place() + ".",
                        "Give each handler a name of its own.");
            }
        }
        return byName;
    }

    private Candidate candidate(Declaration declaration) {
        String name = Candidate.checked(
                declaration.annotation().name(),
                declaration,
                () -> Bounds.name("name", annotations.name(declaration.annotation())));
        return Candidate.checked(name, declaration, () -> {
            MethodInvoker invoker = new MethodInvoker(declaration, beans);
            HandlerOptions options = config(declaration).over(annotations.read(declaration.annotation()));
            return new Candidate(name, declaration, invoker, options);
        });
    }

    private HandlerOptions config(Declaration declaration) {
        if (declaration.isJobHandler() && beans.getBean(declaration.bean()) instanceof JobHandler<?> handler) {
            HandlerConfig config = handler.config();
            // A mock of a handler returns null.
            return config == null ? HandlerOptions.NONE : HandlerOptions.of(config);
        }
        return HandlerOptions.NONE;
    }
}
