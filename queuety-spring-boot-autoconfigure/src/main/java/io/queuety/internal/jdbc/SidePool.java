package io.queuety.internal.jdbc;

import com.zaxxer.hikari.HikariDataSource;
import com.zaxxer.hikari.HikariPoolMXBean;
import com.zaxxer.hikari.util.Credentials;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A few connections of Queuety's own, opened as the host's Hikari pool opens its ones, and only while they are needed.
 * They serve callers who already hold a connection: once all who hold one wait for a second, the host's pool never frees.
 */
final class SidePool extends HikariDataSource {

    private static final Logger log = LoggerFactory.getLogger(SidePool.class);

    private static final int SIZE = 5;

    private final DataSource host;

    private SidePool(DataSource host) {
        this.host = host;
    }

    /** Returns nothing where the host's connections do not come from Hikari, or something changes them on their way. */
    static Optional<DataSource> beside(DataSource host) throws SQLException {
        if (!host.isWrapperFor(HikariDataSource.class)) {
            return Optional.empty();
        }
        List<?> expected = destination(host);
        SidePool pool = new SidePool(host);
        host.unwrap(HikariDataSource.class).copyStateTo(pool);
        pool.setPoolName("queuety");
        pool.setMaximumPoolSize(SIZE);
        pool.setMinimumIdle(0);
        pool.setIdleTimeout(Duration.ofSeconds(30).toMillis());
        // A worker keeps a connection on purpose.
        pool.setLeakDetectionThreshold(0);
        pool.setRegisterMbeans(false);
        pool.setMetricsTrackerFactory(null);
        pool.setMetricRegistry(null);
        pool.setHealthCheckRegistry(null);
        try {
            if (destination(pool).equals(expected)) {
                return Optional.of(pool);
            }
            log.info("The DataSource changes the connections of its pool, so Queuety opens none of its own");
        } catch (SQLException | RuntimeException e) {
            log.warn(
                    "Queuety cannot open connections of its own, and takes all from the application's pool: {}",
                    e.toString());
        }
        pool.close();
        return Optional.empty();
    }

    static boolean isPoolOfOne(DataSource host) throws SQLException {
        return host.isWrapperFor(HikariDataSource.class)
                && host.unwrap(HikariDataSource.class).getMaximumPoolSize() == 1;
    }

    /** Has Hikari replace each connection of these pools as soon as it is not in use. */
    static void renew(DataSource... pools) {
        try {
            for (DataSource pool : pools) {
                if (pool.isWrapperFor(HikariDataSource.class)) {
                    Optional.ofNullable(pool.unwrap(HikariDataSource.class).getHikariPoolMXBean())
                            .ifPresent(HikariPoolMXBean::softEvictConnections);
                }
            }
        } catch (SQLException e) {
            log.debug("The pool keeps its connections", e);
        }
    }

    /** The host may change its password while it runs. */
    @Override
    public Credentials getCredentials() {
        try {
            return host.unwrap(HikariDataSource.class).getCredentials();
        } catch (SQLException e) {
            throw Database.translate(e);
        }
    }

    private static List<?> destination(DataSource dataSource) throws SQLException {
        try (Connection connection = dataSource.getConnection()) {
            DatabaseMetaData data = connection.getMetaData();
            return Arrays.asList(data.getURL(), data.getUserName(), connection.getCatalog(), connection.getSchema());
        }
    }
}
