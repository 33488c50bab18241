package io.queuety.internal.handler;

import io.queuety.JobContext;
import io.queuety.JobHandler;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.aop.support.AopUtils;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.core.KotlinDetector;
import org.springframework.core.ReactiveAdapterRegistry;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ReflectionUtils;

/** Calls a handler's method through its bean's proxy, so that the bean's advice applies. */
final class MethodInvoker implements Handler.Invoker {

    private final Supplier<Object> bean;
    private final Method method;
    private final Class<?>[] parameters;

    /** Refuses a method that could not run a job, or that would return before the job is done. */
    MethodInvoker(AnnotatedHandler annotated, BeanFactory beans) {
        Object instance = beans.getBean(annotated.bean());
        Method own = AopUtils.getMostSpecificMethod(annotated.method(), annotated.beanClass());
        checkSynchronous(own, annotated.beanClass());
        checkSignature(annotated);
        checkReachable(own, instance);
        this.bean = beans.isSingleton(annotated.bean()) ? () -> instance : () -> beans.getBean(annotated.bean());
        this.method = invocable(annotated.method(), instance);
        this.parameters = annotated.method().getParameterTypes();
        ReflectionUtils.makeAccessible(method);
    }

    @Override
    public void invoke(@Nullable Object payload, JobContext job) throws Throwable {
        @Nullable Object[] arguments = new Object[parameters.length];
        for (int i = 0; i < arguments.length; i++) {
            arguments[i] = parameters[i] == JobContext.class ? job : payload;
        }
        AopUtils.invokeJoinpointUsingReflection(bean.get(), method, arguments);
    }

    // The job would be complete, and its place in a limit given up, while the work goes on elsewhere.
    private static void checkSynchronous(Method method, Class<?> type) {
        Class<?> result = method.getReturnType();
        if (AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(type, Async.class)
                || KotlinDetector.isSuspendingFunction(method)
                || Future.class.isAssignableFrom(result)
                || CompletionStage.class.isAssignableFrom(result)
                || ReactiveAdapterRegistry.getSharedInstance().getAdapter(result) != null) {
            throw new IllegalArgumentException("It is asynchronous, so its job would end before its work does."
                    + " Remove @Async or suspend, and wait for any future or publisher inside the method.");
        }
    }

    private static void checkSignature(AnnotatedHandler annotated) {
        Method method = annotated.method();
        if (method.equals(AnnotatedHandler.HANDLE) && !annotated.isJobHandler()) {
            throw new IllegalArgumentException("It does not implement " + JobHandler.class.getSimpleName()
                    + ". Implement it, or move @QueuetyHandler to the method that runs a job.");
        }
        long payloads = AnnotatedHandler.payloadParameters(method).count();
        if (payloads > 1) {
            throw new IllegalArgumentException("It takes " + payloads + " parameters besides a JobContext."
                    + " Take one payload, such as a record that holds them.");
        }
        if (annotated.payload().resolve() == null) {
            throw new IllegalArgumentException("Its payload's type is not known at run time."
                    + " Name it in the class or in the @Bean method's return type, as in JobHandler<Invoice>.");
        }
    }

    // Such a call would run on the proxy itself, whose fields are null.
    private static void checkReachable(Method method, Object instance) {
        int modifiers = method.getModifiers();
        if (AopUtils.isCglibProxy(instance)
                && !Modifier.isStatic(modifiers)
                && (Modifier.isFinal(modifiers) || Modifier.isPrivate(modifiers))) {
            throw new IllegalArgumentException("Its method is private or final, so its bean's proxy cannot pass the"
                    + " call on. Make the method public and not final.");
        }
    }

    private static Method invocable(Method method, Object instance) {
        try {
            return AopUtils.selectInvocableMethod(method, instance.getClass());
        } catch (IllegalStateException e) {
            throw new IllegalArgumentException(
                    "Its bean is behind a JDK proxy, whose interfaces lack the method. Declare the method in one of"
                            + " them, or set spring.aop.proxy-target-class=true.",
                    e);
        }
    }
}
