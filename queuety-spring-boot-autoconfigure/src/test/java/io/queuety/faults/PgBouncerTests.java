package io.queuety.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.queuety.support.LeanApplication;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** PgBouncer in transaction mode, where no two transactions need share a session. */
class PgBouncerTests {

    private static final String SESSION_SETTINGS =
            "SELECT name, setting FROM pg_settings WHERE source = 'session' AND setting <> reset_val"
                    + " AND name NOT IN ('application_name', 'client_encoding', 'DateStyle', 'TimeZone', 'extra_float_digits')";

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void everythingWorksFromTheFirstMigrationOn(boolean listen) throws Exception {
        try (ScratchDatabase database = TestDatabase.POSTGRESQL.create();
                PgBouncer bouncer = new PgBouncer(new Address(database.url()));
                Rig rig = new Rig(bouncer.address())) {
            openServerConnections(bouncer);
            for (String worker : List.of("first", "second")) {
                rig.local(Workload.class, worker, rig.database, "queuety.worker.listen=" + listen);
            }

            Producer producer = new Producer(rig, 1, 50);
            rig.awaitFacts("call", 2 * Workload.MAX);
            producer.stop();

            assertThat(Audit.of(rig, List.of())).satisfies(Audit::assertClean).returns(0, Audit::repeated);
            assertThat(database.jdbc().queryForList("""
                    SELECT pid FROM pg_locks JOIN pg_database ON pg_database.oid = database
                    WHERE locktype = 'advisory' AND datname = current_database()"""))
                    .as("locks left to sessions")
                    .isEmpty();
            assertNoSettingsLeft(bouncer);
        }
    }

    @Test
    void migratingASchemaOfItsOwnChangesNoOtherClientsSearchPath() throws Exception {
        try (ScratchDatabase database = TestDatabase.POSTGRESQL.create();
                PgBouncer bouncer = new PgBouncer(new Address(database.url()))) {
            openServerConnections(bouncer);

            LeanApplication.client(bouncer.address().url(), "queuety.schema.name=jobs")
                    .close();

            assertThat(database.jdbc()
                            .queryForList(
                                    "SELECT DISTINCT schemaname FROM pg_tables WHERE tablename LIKE 'queuety%'",
                                    String.class))
                    .containsExactly("jobs");
            assertNoSettingsLeft(bouncer);
        }
    }

    /** As a bouncer in use has them, so that one transaction after another gets a different one. */
    private static void openServerConnections(PgBouncer bouncer) throws SQLException {
        List<Connection> clients = new ArrayList<>();
        for (int i = 0; i < PgBouncer.SERVER_CONNECTIONS; i++) {
            Connection client = DriverManager.getConnection(bouncer.address().url());
            clients.add(client);
            client.setAutoCommit(false);
            client.createStatement().execute("SELECT 1");
        }
        for (Connection client : clients) {
            client.commit();
            client.close();
        }
    }

    private static void assertNoSettingsLeft(PgBouncer bouncer) {
        JdbcTemplate nextClient =
                new JdbcTemplate(new DriverManagerDataSource(bouncer.address().url()));
        for (int i = 0; i < 2 * PgBouncer.SERVER_CONNECTIONS; i++) {
            assertThat(nextClient.queryForList(SESSION_SETTINGS))
                    .as("settings left to other clients")
                    .isEmpty();
        }
    }
}
