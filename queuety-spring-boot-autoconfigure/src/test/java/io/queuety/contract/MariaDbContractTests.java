package io.queuety.contract;

import io.queuety.support.TestDatabase;

class MariaDbContractTests extends Contract {
    MariaDbContractTests() {
        super(TestDatabase.MARIADB);
    }
}
