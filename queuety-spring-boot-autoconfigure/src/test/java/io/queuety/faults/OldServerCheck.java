package io.queuety.faults;

import static org.assertj.core.api.Assertions.assertThatException;

import io.queuety.internal.store.InvalidSettingsException;
import io.queuety.support.LeanApplication;
import org.junit.jupiter.api.Test;

/** Starts an application on a real server that is too old. Only {@code scripts/check-servers} runs it. */
class OldServerCheck {

    @Test
    void startUpNamesTheVersionThatIsNeeded() {
        assertThatException()
                .isThrownBy(() -> LeanApplication.client(System.getProperty("old.url")))
                .havingRootCause()
                .isInstanceOf(InvalidSettingsException.class)
                .withMessageContaining("or newer, and its database is");
    }
}
