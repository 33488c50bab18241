package io.queuety.benchmark.trial;

import io.queuety.benchmark.contender.Contender;
import io.queuety.benchmark.database.Server;
import java.util.List;
import java.util.Map;

/** One measurement of one contender. Equal trials are run once, and serve every case that names them. */
public interface Trial {

    /** Returns a name that is fit for a file. */
    String name();

    Contender contender();

    default Server server() {
        return Server.POSTGRESQL;
    }

    /** Measures once. It throws if the contender's work was wrong or incomplete. */
    Map<Measure, Double> run(Lab lab);

    /** Seeds the database, compiles the code and opens the connections that {@link #run} needs. */
    default void warmUp(Lab lab) {
        run(lab);
    }

    /** Returns whether it is run in each round, and not only in the first. */
    default boolean repeats() {
        return true;
    }

    /** Runs a trial that does not repeat. One whose set-up is slow may measure all the rounds on that one set-up. */
    default List<Map<Measure, Double>> runOnce(Lab lab, int rounds) {
        return List.of(run(lab));
    }
}
