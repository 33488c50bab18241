package io.queuety.contract;

import io.queuety.support.TestDatabase;
import org.junit.jupiter.api.Nested;

/** The parts of the contract about limits and what they count. */
abstract class LimitsHalf extends Half {

    LimitsHalf(TestDatabase kind) {
        super(kind);
    }

    @Nested
    class UnitsOfOneLimit extends UnitsOfOneLimitContract {
        UnitsOfOneLimit() {
            super(database);
        }
    }

    @Nested
    class Metering extends MeteringContract {
        Metering() {
            super(database);
        }
    }

    @Nested
    class LargeJobs extends LargeJobsContract {
        LargeJobs() {
            super(database);
        }
    }

    @Nested
    class Rule extends RuleContract {
        Rule() {
            super(database);
        }
    }

    @Nested
    class Openings extends OpeningsContract {
        Openings() {
            super(database);
        }
    }

    @Nested
    class Gate extends GateContract {
        Gate() {
            super(database);
        }
    }

    @Nested
    class SharedLimits extends SharedLimitsContract {
        SharedLimits() {
            super(database);
        }
    }

    @Nested
    class Keys extends KeysContract {
        Keys() {
            super(database);
        }
    }

    @Nested
    class Pauses extends PausesContract {
        Pauses() {
            super(database);
        }
    }

    @Nested
    class Permits extends PermitsContract {
        Permits() {
            super(database);
        }
    }

    @Nested
    class Estimates extends EstimatesContract {
        Estimates() {
            super(database);
        }
    }

    @Nested
    class Explain extends ExplainContract {
        Explain() {
            super(database);
        }
    }

    @Nested
    class BusyWorkers extends BusyWorkersContract {
        BusyWorkers() {
            super(database);
        }
    }

    @Nested
    class ManyKeys extends ManyKeysContract {
        ManyKeys() {
            super(database);
        }
    }

    @Nested
    class Bystanders extends BystandersContract {
        Bystanders() {
            super(database);
        }
    }

    @Nested
    class CarriedWindows extends CarriedWindowsContract {
        CarriedWindows() {
            super(database);
        }
    }

    @Nested
    class Units extends UnitsContract {
        Units() {
            super(database);
        }
    }

    @Nested
    class JobLimits extends JobLimitsContract {
        JobLimits() {
            super(database);
        }
    }

    @Nested
    class Resets extends ResetsContract {
        Resets() {
            super(database);
        }
    }

    @Nested
    class ProviderReports extends ProviderReportsContract {
        ProviderReports() {
            super(database);
        }
    }

    @Nested
    class Breaker extends BreakerContract {
        Breaker() {
            super(database);
        }
    }

    @Nested
    class Acquire extends AcquireContract {
        Acquire() {
            super(database);
        }
    }

    @Nested
    class Budgets extends BudgetsContract {
        Budgets() {
            super(database);
        }
    }

    @Nested
    class Usage extends UsageContract {
        Usage() {
            super(database);
        }
    }

    @Nested
    class Pools extends PoolsContract {
        Pools() {
            super(database);
        }
    }

    @Nested
    class SeveralKeys extends SeveralKeysContract {
        SeveralKeys() {
            super(database);
        }
    }
}
