package io.queuety.cluster;

import io.queuety.support.TestDatabase;

class MariaDbClusterTests extends ClusterContract {

    MariaDbClusterTests() {
        super(TestDatabase.MARIADB);
    }
}
