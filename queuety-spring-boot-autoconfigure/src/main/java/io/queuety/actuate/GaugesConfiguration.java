package io.queuety.actuate;

import io.micrometer.core.instrument.MeterRegistry;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Wires the gauges of the whole cluster. Not part of the public API. */
@Configuration(proxyBeanMethods = false)
public final class GaugesConfiguration {

    GaugesConfiguration() {}

    @Bean
    GaugeRefresher queuetyGaugeRefresher(Snapshots snapshots, MeterRegistry registry) {
        return new GaugeRefresher(snapshots, new ClusterGauges(registry));
    }
}
