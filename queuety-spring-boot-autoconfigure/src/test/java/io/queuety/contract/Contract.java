package io.queuety.contract;

import io.queuety.support.LeanApplication;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInstance;

/** What holds on every database. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class Contract {

    private final TestDatabase kind;
    private ScratchDatabase database;

    Contract(TestDatabase kind) {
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

    @Nested
    class Jobs extends JobsContract {
        Jobs() {
            super(database);
        }
    }
}
