package io.queuety.contract;

import io.queuety.support.TestDatabase;
import org.junit.jupiter.api.Nested;

/** What holds on every database. On H2, each half is a test class of its own, so that two forks share the work. */
abstract class Contract {

    private final TestDatabase kind;

    Contract(TestDatabase kind) {
        this.kind = kind;
    }

    @Nested
    class OfJobs extends JobsHalf {
        OfJobs() {
            super(kind);
        }
    }

    @Nested
    class OfLimits extends LimitsHalf {
        OfLimits() {
            super(kind);
        }
    }
}
