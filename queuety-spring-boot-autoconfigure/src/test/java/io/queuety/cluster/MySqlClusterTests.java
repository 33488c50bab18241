package io.queuety.cluster;

import io.queuety.support.TestDatabase;

class MySqlClusterTests extends ClusterContract {

    MySqlClusterTests() {
        super(TestDatabase.MYSQL);
    }
}
