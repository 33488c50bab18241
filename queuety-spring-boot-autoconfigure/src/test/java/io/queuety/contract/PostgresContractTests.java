package io.queuety.contract;

import io.queuety.support.TestDatabase;
import org.junit.jupiter.api.Tag;

@Tag("postgresql")
class PostgresContractTests extends Contract {
    PostgresContractTests() {
        super(TestDatabase.POSTGRESQL);
    }
}
