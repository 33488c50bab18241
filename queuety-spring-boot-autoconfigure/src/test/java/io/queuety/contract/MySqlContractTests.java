package io.queuety.contract;

import io.queuety.support.TestDatabase;

class MySqlContractTests extends Contract {
    MySqlContractTests() {
        super(TestDatabase.MYSQL);
    }
}
