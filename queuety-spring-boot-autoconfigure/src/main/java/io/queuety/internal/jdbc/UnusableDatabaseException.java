package io.queuety.internal.jdbc;

import org.jspecify.annotations.Nullable;

/** The database cannot hold Queuety's jobs as it is. */
public final class UnusableDatabaseException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String cure;

    UnusableDatabaseException(String problem, String cure, @Nullable Throwable cause) {
        super(problem + " " + cure, cause);
        this.problem = problem;
        this.cure = cure;
    }

    public String problem() {
        return problem;
    }

    public String cure() {
        return cure;
    }
}
