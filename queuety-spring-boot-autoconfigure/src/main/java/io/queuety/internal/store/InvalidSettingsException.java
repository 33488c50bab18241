package io.queuety.internal.store;

import org.jspecify.annotations.Nullable;

/** Stops start-up because of something that the application declares. */
public final class InvalidSettingsException extends IllegalStateException {

    private static final long serialVersionUID = 1L;

    private final String problem;
    private final String cure;

    public InvalidSettingsException(String problem, String cure) {
        this(problem, cure, null);
    }

    public InvalidSettingsException(String problem, String cure, @Nullable Throwable cause) {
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
