package io.queuety.autoconfigure;

import static io.queuety.autoconfigure.SettingsRunner.with;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.mockito.Mockito.mock;

import io.queuety.HandlerConfig;
import io.queuety.JobContext;
import io.queuety.JobHandler;
import io.queuety.QueuetyHandler;
import io.queuety.internal.handler.Handler;
import io.queuety.internal.handler.Handlers;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.aopalliance.intercept.MethodInterceptor;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.aop.framework.autoproxy.BeanNameAutoProxyCreator;
import org.springframework.boot.LazyInitializationBeanFactoryPostProcessor;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Scope;
import org.springframework.context.annotation.ScopedProxyMode;
import org.springframework.scheduling.annotation.Async;

class HandlerScanningTests {

    private static final JobContext JOB = mock(JobContext.class);

    record Order(int id) {}

    @QueuetyHandler("ship")
    static class Ship implements JobHandler<Order> {
        final List<Object> seen = new ArrayList<>();

        @Override
        public void handle(Order order, JobContext job) throws IOException {
            seen.add(order);
            throw new IOException("no van");
        }

        @Override
        public HandlerConfig config() {
            return HandlerConfig.defaults().maxAttempts(7);
        }
    }

    @Test
    void aClassIsCalledAndThrowsItsOwnException() {
        with(Ship.class).runner().run(context -> {
            Handler ship = context.getBean(Handlers.class).byName().get("ship");
            assertThat(ship.payloadType()).isEqualTo(Order.class);
            assertThatThrownBy(() -> ship.invoker().invoke(new Order(1), JOB)).isInstanceOf(IOException.class);
            assertThat(context.getBean(Ship.class).seen).containsExactly(new Order(1));
            assertThat(context.containsBean("ship")).isFalse();
        });
    }

    static class Methods {
        final List<Object> seen = new ArrayList<>();

        @QueuetyHandler("both")
        void both(JobContext job, Order order) {
            seen.addAll(List.of(job, order));
        }

        @QueuetyHandler("payload")
        void payload(Map<String, List<Order>> orders) {
            seen.add(orders);
        }

        @QueuetyHandler("context")
        void context(JobContext job) {
            seen.add(job);
        }

        @QueuetyHandler("${name:neither}")
        void neither() {
            seen.add("neither");
        }
    }

    @Test
    void aMethodTakesAPayloadAContextBothOrNeither() {
        with(Methods.class).runner().run(context -> {
            Map<String, Handler> handlers = context.getBean(Handlers.class).byName();
            handlers.get("both").invoker().invoke(new Order(1), JOB);
            handlers.get("payload").invoker().invoke(Map.of(), JOB);
            handlers.get("context").invoker().invoke(null, JOB);
            handlers.get("neither").invoker().invoke(null, JOB);
            assertThat(context.getBean(Methods.class).seen)
                    .containsExactly(JOB, new Order(1), Map.of(), JOB, "neither");
            assertThat(handlers.get("context").payloadType()).isEqualTo(Void.class);
            assertThat(handlers.get("payload").payloadType().getTypeName())
                    .isEqualTo("java.util.Map<java.lang.String, java.util.List<" + Order.class.getName() + ">>");
        });
    }

    @ParameterizedTest(name = "CGLIB: {0}")
    @ValueSource(booleans = {true, false})
    void aClassIsCalledThroughItsProxy(boolean cglib) {
        List<String> advised = new ArrayList<>();
        proxied(Ship.class, cglib, advised).run(context -> {
            Handler ship = context.getBean(Handlers.class).byName().get("ship");
            assertThatThrownBy(() -> ship.invoker().invoke(new Order(1), JOB)).hasMessage("no van");
            assertThat(advised).containsExactly("config", "handle");
            assertThat(ship.payloadType()).isEqualTo(Order.class);
            assertThat(ship.settings().maxAttempts()).isEqualTo(7);
        });
    }

    interface Billing {
        void bill(Order order);
    }

    static class Bills implements Billing {
        @Override
        @QueuetyHandler("bill")
        public void bill(Order order) {}
    }

    @ParameterizedTest(name = "CGLIB: {0}")
    @ValueSource(booleans = {true, false})
    void aMethodIsCalledThroughItsProxy(boolean cglib) {
        List<String> advised = new ArrayList<>();
        proxied(Bills.class, cglib, advised).run(context -> {
            context.getBean(Handlers.class).byName().get("bill").invoker().invoke(new Order(1), JOB);
            assertThat(advised).containsExactly("bill");
        });
    }

    static class Hidden extends Bills {
        @QueuetyHandler("hidden")
        public final void hidden() {}
    }

    @Test
    void aMethodThatItsProxyCannotReachIsRefused() {
        new SettingsRunner(proxied(Hidden.class, true, new ArrayList<>()))
                .assertRefusal()
                .contains("'hidden'", "final");
        new SettingsRunner(proxied(Hidden.class, false, new ArrayList<>()))
                .assertRefusal()
                .contains("'hidden'", "JDK proxy");
    }

    private static ApplicationContextRunner proxied(Class<?> type, boolean cglib, List<String> advised) {
        BeanNameAutoProxyCreator proxies = new BeanNameAutoProxyCreator();
        proxies.setBeanNames("target");
        proxies.setInterceptorNames("advice");
        proxies.setProxyTargetClass(cglib);
        MethodInterceptor advice = call -> {
            advised.add(call.getMethod().getName());
            return call.proceed();
        };
        return with().runner()
                .withBean(BeanNameAutoProxyCreator.class, () -> proxies)
                .withBean("advice", MethodInterceptor.class, () -> advice)
                .withBean("target", type);
    }

    static class Batch<T> implements JobHandler<List<T>> {
        @Override
        public void handle(List<T> items, JobContext job) {}
    }

    @QueuetyHandler("subclass")
    static class OrderBatch extends Batch<Order> {}

    static class Importer<T> {
        @QueuetyHandler("inherited")
        void load(List<T> items) {}
    }

    static class OrderImporter extends Importer<Order> {}

    static class Factories {
        @Bean
        @QueuetyHandler("lambda")
        JobHandler<List<Order>> lambda() {
            return (orders, job) -> {};
        }

        @Bean
        @QueuetyHandler("generic")
        Batch<Order> generic() {
            return new Batch<>();
        }

        @Bean
        JobHandler<?> vague() {
            return new OrderBatch();
        }
    }

    @ParameterizedTest(name = "lazy: {0}")
    @ValueSource(booleans = {true, false})
    void genericPayloadTypesAreFilledIn(boolean lazy) {
        SettingsRunner runner = with(Factories.class, OrderImporter.class);
        Map<String, Handler> handlers =
                (lazy ? lazily(runner) : runner).handlers().byName();
        assertThat(handlers).containsOnlyKeys("lambda", "generic", "subclass", "inherited");
        assertThat(handlers.values())
                .extracting(handler -> handler.payloadType().getTypeName())
                .containsOnly("java.util.List<" + Order.class.getName() + ">");
    }

    @QueuetyHandler("scoped")
    @Scope(value = "prototype", proxyMode = ScopedProxyMode.TARGET_CLASS)
    static class Scoped extends Batch<Order> {}

    @Test
    void aScopedHandlerIsFoundOnce() {
        assertThat(with(Scoped.class).handlers().byName()).containsOnlyKeys("scoped");
    }

    @Test
    void aMockedHandlerKeepsItsAnnotation() {
        SettingsRunner runner = new SettingsRunner(with().runner().withBean(Ship.class, () -> mock(Ship.class)));
        assertThat(runner.handlers().byName().get("ship").payloadType()).isEqualTo(Order.class);
    }

    static class Early {
        final Map<String, Handler> seen;
        final List<String> seenLater = new ArrayList<>();

        Early(Handlers handlers) {
            seen = handlers.byName();
            handlers.whenScanned(() -> seenLater.addAll(handlers.byName().keySet()));
        }

        @QueuetyHandler("early")
        void run() {}
    }

    @Test
    void thereAreNoHandlersWhileBeansAreStillBeingMade() {
        assertThat(with(Early.class).bean(Early.class).seen).isEmpty();
        assertThat(with(Early.class).handlers().byName()).containsOnlyKeys("early");
    }

    @Test
    void anActionCanWaitForTheHandlers() {
        assertThat(with(Early.class).bean(Early.class).seenLater).containsExactly("early");
        List<String> ran = new ArrayList<>();
        with().handlers().whenScanned(() -> ran.add("at once"));
        assertThat(ran).containsExactly("at once");
    }

    @QueuetyHandler("ship")
    static class ShipAgain extends Batch<Order> {}

    @Test
    void aDuplicateNameStopsStartUpEvenWhenBeansAreLazy() {
        lazily(with(Ship.class, ShipAgain.class))
                .assertRefusal()
                .contains("Two handlers are named 'ship'", Ship.class.getName(), ShipAgain.class.getName());
    }

    private static SettingsRunner lazily(SettingsRunner runner) {
        return new SettingsRunner(runner.runner()
                .withInitializer(context ->
                        context.addBeanFactoryPostProcessor(new LazyInitializationBeanFactoryPostProcessor())));
    }

    @QueuetyHandler("plain")
    static class NotAJobHandler {}

    @QueuetyHandler
    static class Nameless extends Batch<Order> {}

    static class TwoPayloads {
        @QueuetyHandler("two")
        void run(Order order, String note) {}
    }

    static class Detached {
        @Async
        @QueuetyHandler("detached")
        void run() {}
    }

    static class Promising {
        @QueuetyHandler("promising")
        CompletableFuture<Order> run() {
            return new CompletableFuture<>();
        }
    }

    static class Untyped {
        @Bean
        @QueuetyHandler("untyped")
        JobHandler<?> handler() {
            return (payload, job) -> {};
        }
    }

    @Test
    void whatCannotRunAJobIsRefused() {
        with(NotAJobHandler.class).assertRefusal().contains("'plain'", "does not implement JobHandler");
        with(Nameless.class).assertRefusal().contains("name is empty", Nameless.class.getName());
        with(TwoPayloads.class).assertRefusal().contains("'two'", "2 parameters", "TwoPayloads.run()");
        with(Detached.class).assertRefusal().contains("'detached'", "asynchronous");
        with(Promising.class).assertRefusal().contains("'promising'", "asynchronous");
        with(Untyped.class).assertRefusal().contains("'untyped'", "payload's type");
    }

    @Test
    @ExtendWith(OutputCaptureExtension.class)
    void aForgottenAnnotationIsReported(CapturedOutput output) {
        assertThat(with(Batch.class).handlers().byName()).isEmpty();
        assertThat(output).contains("Batch' has no @QueuetyHandler");
    }
}
