package io.queuety.contract;

import io.queuety.support.LeanApplication;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.TestInstance;

/** Half of the {@link Contract}, whose parts share one database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Half {

    private final TestDatabase kind;
    ScratchDatabase database;

    Half(TestDatabase kind) {
        this.kind = kind;
    }

    @BeforeAll
    void migrate() {
        database = kind.create();
        LeanApplication.client(database.url(), "logging.level.root=warn").close();
    }

    @AfterAll
    void drop() {
        if (database != null) {
            database.close();
        }
    }
}
