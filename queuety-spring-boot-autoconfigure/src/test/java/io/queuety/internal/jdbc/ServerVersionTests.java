package io.queuety.internal.jdbc;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatNoException;

import io.queuety.internal.store.InvalidSettingsException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ServerVersionTests {

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POSTGRESQL | 13.23 (Debian 13.23-1) | PostgreSQL 14 or newer, and its database is PostgreSQL 13.23.
            POSTGRESQL | 9.6.9                  | PostgreSQL 14 or newer, and its database is PostgreSQL 9.6.9.
            MYSQL      | 5.7.44-log             | MySQL 8.0.17 or newer, and its database is MySQL 5.7.44.
            MYSQL      | 8.0.9                  | MySQL 8.0.17 or newer, and its database is MySQL 8.0.9.
            MARIADB    | 10.5.29-MariaDB        | MariaDB 10.6 or newer, and its database is MariaDB 10.5.29.
            MARIADB    | 5.5.5-10.3.39-MariaDB  | MariaDB 10.6 or newer, and its database is MariaDB 10.3.39.
            """)
    void anOlderServerIsNamed(Dialect dialect, String version, String message) {
        assertThatExceptionOfType(InvalidSettingsException.class)
                .isThrownBy(() -> ServerVersion.check(dialect, version))
                .withMessageContaining(message);
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, 14.0",
        "POSTGRESQL, 19beta1",
        "POSTGRESQL, unknown",
        "MYSQL, 8.0.17",
        "MYSQL, 8.4.0",
        "MYSQL, 9.6.0",
        "MARIADB, 10.6.0-MariaDB",
        "MARIADB, 5.5.5-10.11.14-MariaDB-0+deb12u2",
        "MARIADB, 11.4.2-MariaDB"
    })
    void anyOtherPasses(Dialect dialect, String version) {
        assertThatNoException().isThrownBy(() -> ServerVersion.check(dialect, version));
    }
}
