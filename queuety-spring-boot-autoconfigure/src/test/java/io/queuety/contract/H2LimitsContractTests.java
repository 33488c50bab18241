package io.queuety.contract;

import io.queuety.support.TestDatabase;
import org.junit.jupiter.api.Tag;

@Tag("h2-contract")
class H2LimitsContractTests extends LimitsHalf {

    H2LimitsContractTests() {
        super(TestDatabase.H2);
    }
}
