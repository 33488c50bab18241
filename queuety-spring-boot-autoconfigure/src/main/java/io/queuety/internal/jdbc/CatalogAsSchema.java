package io.queuety.internal.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * Passes each database that Flyway names as a catalog as a schema too. A MySQL or MariaDB driver heeds only one of the
 * two, and where that is the schema, Flyway would take another database's history table for ours.
 */
final class CatalogAsSchema extends DelegatingDataSource {

    CatalogAsSchema(DataSource target) {
        super(target);
    }

    @Override
    public Connection getConnection() throws SQLException {
        Connection connection = super.getConnection();
        InvocationHandler handler = (proxy, method, args) -> {
            if (method.getName().equals("setCatalog")) {
                connection.setSchema((String) args[0]);
            }
            Object result = invoke(connection, method, args);
            return result instanceof DatabaseMetaData metaData ? searchingOneDatabase(metaData) : result;
        };
        return (Connection)
                Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {Connection.class}, handler);
    }

    private Object searchingOneDatabase(DatabaseMetaData metaData) {
        InvocationHandler handler = (proxy, method, args) -> {
            if (method.getName().equals("getTables") && args[1] == null) {
                args[1] = args[0];
            }
            return invoke(metaData, method, args);
        };
        return Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {DatabaseMetaData.class}, handler);
    }

    private static @Nullable Object invoke(Object target, Method method, Object @Nullable [] args) throws Throwable {
        try {
            return method.invoke(target, args);
        } catch (InvocationTargetException e) {
            throw e.getTargetException();
        }
    }
}
