package io.queuety.contract;

import io.queuety.support.TestDatabase;
import org.junit.jupiter.api.Tag;

@Tag("h2-contract")
class H2JobsContractTests extends JobsHalf {

    H2JobsContractTests() {
        super(TestDatabase.H2);
    }
}
