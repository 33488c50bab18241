package io.queuety.autoconfigure;

import io.micrometer.core.instrument.MeterRegistry;
import io.queuety.actuate.GaugesConfiguration;
import io.queuety.internal.store.Reports;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnSingleCandidate;
import org.springframework.context.annotation.Import;

/** Wires the gauges of the whole cluster. Every process reports the same, so most may exclude this. */
@AutoConfiguration(after = QueuetyActuatorAutoConfiguration.class)
@ConditionalOnClass(MeterRegistry.class)
@ConditionalOnBean(Reports.class)
@ConditionalOnSingleCandidate(MeterRegistry.class)
@Import(GaugesConfiguration.class)
public final class QueuetyGaugesAutoConfiguration {

    QueuetyGaugesAutoConfiguration() {}
}
