package io.queuety.support;

import java.util.UUID;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/** A database of one test's own. Its URL holds the credentials. */
public final class ScratchDatabase implements AutoCloseable {

    private final String url;
    private final Runnable drop;

    private ScratchDatabase(String url, Runnable drop) {
        this.url = url;
        this.drop = drop;
    }

    static ScratchDatabase inMemory() {
        String url = "jdbc:h2:mem:" + freshName() + ";DB_CLOSE_DELAY=-1;USER=sa";
        return new ScratchDatabase(url, () -> jdbc(url).execute("SHUTDOWN"));
    }

    /** Creates a database on the server at this URL. */
    public static ScratchDatabase on(String serverUrl) {
        return on(serverUrl, "");
    }

    static ScratchDatabase on(String serverUrl, String options) {
        String name = freshName();
        jdbc(serverUrl).execute("CREATE DATABASE " + name + " " + options);
        String force = serverUrl.startsWith("jdbc:postgresql:") ? " WITH (FORCE)" : "";
        return new ScratchDatabase(
                serverUrl.replaceFirst("(//[^/]+/)[^?]*", "$1" + name),
                () -> jdbc(serverUrl).execute("DROP DATABASE " + name + force));
    }

    public String url() {
        return url;
    }

    /** Returns a template that opens a connection for each statement, apart from any application. */
    public JdbcTemplate jdbc() {
        return jdbc(url);
    }

    private static JdbcTemplate jdbc(String url) {
        return new JdbcTemplate(new DriverManagerDataSource(url));
    }

    @Override
    public void close() {
        drop.run();
    }

    private static String freshName() {
        return "queuety_" + UUID.randomUUID().toString().replace("-", "");
    }
}
