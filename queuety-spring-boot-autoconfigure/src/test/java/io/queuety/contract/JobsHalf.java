package io.queuety.contract;

import io.queuety.support.TestDatabase;
import org.junit.jupiter.api.Nested;

/** The parts of the contract about jobs and the workers that run them. */
abstract class JobsHalf extends Half {

    JobsHalf(TestDatabase kind) {
        super(kind);
    }

    @Nested
    class Jobs extends JobsContract {
        Jobs() {
            super(database);
        }
    }

    @Nested
    class Worker extends WorkerContract {
        Worker() {
            super(database);
        }
    }

    @Nested
    class Upkeep extends UpkeepContract {
        Upkeep() {
            super(database);
        }
    }

    @Nested
    class OpenDuplicates extends OpenDuplicatesContract {
        OpenDuplicates() {
            super(database);
        }
    }

    @Nested
    class Observers extends ObserversContract {
        Observers() {
            super(database);
        }
    }

    @Nested
    class Batches extends BatchesContract {
        Batches() {
            super(database);
        }
    }

    @Nested
    class Chains extends ChainsContract {
        Chains() {
            super(database);
        }
    }

    @Nested
    class Notes extends NotesContract {
        Notes() {
            super(database);
        }
    }

    @Nested
    class Aborts extends AbortsContract {
        Aborts() {
            super(database);
        }
    }

    @Nested
    class Interceptors extends InterceptorsContract {
        Interceptors() {
            super(database);
        }
    }

    @Nested
    class FailureEvents extends FailureEventsContract {
        FailureEvents() {
            super(database);
        }
    }

    @Nested
    class QueueThreads extends QueueThreadsContract {
        QueueThreads() {
            super(database);
        }
    }

    @Nested
    class Expiry extends ExpiryContract {
        Expiry() {
            super(database);
        }
    }

    @Nested
    class Debounce extends DebounceContract {
        Debounce() {
            super(database);
        }
    }

    @Nested
    class SecondTries extends SecondTriesContract {
        SecondTries() {
            super(database);
        }
    }

    @Nested
    class Ordered extends OrderedContract {
        Ordered() {
            super(database);
        }
    }

    @Nested
    class Schedules extends SchedulesContract {
        Schedules() {
            super(database);
        }
    }

    @Nested
    class Waits extends WaitsContract {
        Waits() {
            super(database);
        }
    }

    @Nested
    class Encryption extends EncryptionContract {
        Encryption() {
            super(database);
        }
    }

    @Nested
    class Deletion extends DeletionContract {
        Deletion() {
            super(database);
        }
    }

    @Nested
    class Bulk extends BulkContract {
        Bulk() {
            super(database);
        }
    }
}
