package io.queuety.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * Keeps Flyway's search path to the transaction that sets it. Flyway sets it for the session, and behind PgBouncer
 * resets it in another one, so the host's statements would go on to look in Queuety's schema first.
 */
final class LocalSearchPath extends DelegatingDataSource {

    private static final String FOR_SESSION = "SELECT set_config('search_path', ?, false)";
    private static final String FOR_TRANSACTION = "SELECT set_config('search_path', ?, true)";

    LocalSearchPath(DataSource target) {
        super(target);
    }

    @Override
    public Connection getConnection() throws SQLException {
        Connection connection = super.getConnection();
        InvocationHandler handler = (proxy, method, args) -> {
            if (args != null && FOR_SESSION.equals(args[0])) {
                args[0] = FOR_TRANSACTION;
            }
            try {
                return method.invoke(connection, args);
            } catch (InvocationTargetException e) {
                throw e.getTargetException();
            }
        };
        return (Connection)
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Connection.class}, handler);
    }
}
