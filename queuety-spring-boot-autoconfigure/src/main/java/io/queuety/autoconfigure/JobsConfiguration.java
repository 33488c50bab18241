package io.queuety.autoconfigure;

import io.queuety.internal.claim.Wakeups;
import io.queuety.internal.completion.Completion;
import io.queuety.internal.completion.EndedJobs;
import io.queuety.internal.deletion.JobDeleter;
import io.queuety.internal.handler.Handlers;
import io.queuety.internal.handler.Interceptors;
import io.queuety.internal.handler.Telemetry;
import io.queuety.internal.jobs.BatchFinisher;
import io.queuety.internal.jobs.ChainResolver;
import io.queuety.internal.jobs.DispatchAnnouncer;
import io.queuety.internal.jobs.Dispatcher;
import io.queuety.internal.jobs.Explainer;
import io.queuety.internal.jobs.FinishWaiters;
import io.queuety.internal.jobs.FollowUpSweep;
import io.queuety.internal.jobs.FollowUps;
import io.queuety.internal.jobs.JobLimitsCheck;
import io.queuety.internal.jobs.JobStopper;
import io.queuety.internal.jobs.RequestChecker;
import io.queuety.internal.lease.Lease;
import io.queuety.internal.payload.Payloads;
import io.queuety.internal.registry.LimitRegistry;
import io.queuety.internal.signal.SignalDelivery;
import io.queuety.internal.signal.SignalSender;
import io.queuety.internal.store.Store;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.core.env.Environment;

/** Wires dispatching, and what follows from a job's end. That is done aside, since a caller that holds a connection may wait for it. */
@Configuration(proxyBeanMethods = false)
@Import({DispatchAnnouncer.class, FinishWaiters.class, Explainer.class})
class JobsConfiguration {

    @Bean
    RequestChecker queuetyRequestChecker(
            Store store,
            Handlers handlers,
            LimitRegistry registry,
            Payloads payloads,
            Interceptors interceptors,
            Environment environment) {
        return new RequestChecker(
                handlers,
                registry,
                new JobLimitsCheck(store.aside(), handlers, registry),
                payloads,
                interceptors,
                environment::resolveRequiredPlaceholders);
    }

    @Bean
    Dispatcher queuetyDispatcher(
            Store store,
            RequestChecker requests,
            DispatchAnnouncer announcer,
            FollowUps followUps,
            Telemetry telemetry) {
        return new Dispatcher(store.dispatches(), store.aside().debounces(), requests, announcer, followUps, telemetry);
    }

    @Bean
    SignalSender queuetySignalSender(Store store, Payloads payloads, SignalDelivery delivery) {
        return new SignalSender(store.signals(), store.dispatches(), payloads, delivery);
    }

    @Bean
    SignalDelivery queuetySignalDelivery(Store store, Wakeups wakeups) {
        return new SignalDelivery(store.aside().signals(), wakeups);
    }

    @Bean
    BatchFinisher queuetyBatchFinisher(Store store, DispatchAnnouncer announcer) {
        return new BatchFinisher(store.aside(), announcer);
    }

    @Bean
    FollowUps queuetyFollowUps(
            Store store, Completion completion, Wakeups wakeups, EndedJobs ended, BatchFinisher finisher) {
        return FollowUps.of(ended, new ChainResolver(store.aside(), completion.aside()), finisher, wakeups);
    }

    @Bean
    FollowUpSweep queuetyFollowUpSweep(
            Store store, FollowUps followUps, JobStopper stopper, SignalDelivery signals, Lease lease) {
        return new FollowUpSweep(
                store, followUps, stopper, signals, lease.length().multipliedBy(2));
    }

    @Bean
    JobStopper queuetyJobStopper(Store store, Completion completion, JobDeleter deleter, FollowUps followUps) {
        return new JobStopper(store.jobs(), completion, deleter, followUps);
    }

    @Bean
    JobDeleter queuetyJobDeleter(Store store, EndedJobs ended, Wakeups wakeups) {
        return new JobDeleter(store.deletions(), ended, wakeups);
    }
}
