package io.queuety.contract;

import io.queuety.support.TestDatabase;

class H2ContractTests extends Contract {
    H2ContractTests() {
        super(TestDatabase.H2);
    }
}
