package io.queuety.autoconfigure;

import io.queuety.internal.jdbc.LeakedTransactions;
import io.queuety.internal.worker.ThreadState;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.slf4j.MDC;
import org.springframework.context.i18n.LocaleContext;
import org.springframework.context.i18n.LocaleContextHolder;
import org.springframework.format.datetime.standard.DateTimeContext;
import org.springframework.format.datetime.standard.DateTimeContextHolder;
import org.springframework.security.core.Authentication;
import org.springframework.security.core.context.SecurityContext;
import org.springframework.security.core.context.SecurityContextHolder;
import org.springframework.util.ClassUtils;
import org.springframework.web.context.request.RequestAttributes;
import org.springframework.web.context.request.RequestContextHolder;

/** The state of logging and of Spring that belongs to a thread. */
final class ThreadStates {

    private ThreadStates() {}

    static ThreadState all() {
        List<ThreadState> states = new ArrayList<>(
                List.of(ThreadStates::logging, ThreadStates::locale, ThreadStates::thread, LeakedTransactions::save));
        ClassLoader classes = ThreadStates.class.getClassLoader();
        if (ClassUtils.isPresent("org.springframework.web.context.request.RequestContextHolder", classes)) {
            states.add(Web::save);
        }
        if (ClassUtils.isPresent("org.springframework.security.core.context.SecurityContextHolder", classes)) {
            states.add(Security::save);
        }
        return ThreadState.of(states);
    }

    private static Runnable logging() {
        Map<String, String> context = Objects.requireNonNullElse(MDC.getCopyOfContextMap(), Map.of());
        return () -> MDC.setContextMap(context);
    }

    private static Runnable locale() {
        LocaleContext locale = LocaleContextHolder.getLocaleContext();
        DateTimeContext formats = DateTimeContextHolder.getDateTimeContext();
        return () -> {
            LocaleContextHolder.setLocaleContext(locale);
            DateTimeContextHolder.setDateTimeContext(formats);
        };
    }

    private static Runnable thread() {
        Thread thread = Thread.currentThread();
        String name = thread.getName();
        ClassLoader classes = thread.getContextClassLoader();
        return () -> {
            // Naming a thread is a system call.
            if (!name.equals(thread.getName())) {
                thread.setName(name);
            }
            thread.setContextClassLoader(classes);
        };
    }

    /** Apart, like the next, since the host may lack its classes. */
    private static final class Web {

        static Runnable save() {
            RequestAttributes request = RequestContextHolder.getRequestAttributes();
            return () -> RequestContextHolder.setRequestAttributes(request);
        }
    }

    private static final class Security {

        static Runnable save() {
            SecurityContext context = SecurityContextHolder.getContext();
            Authentication user = context.getAuthentication();
            return () -> {
                context.setAuthentication(user);
                SecurityContextHolder.setContext(context);
            };
        }
    }
}
