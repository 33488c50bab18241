package io.queuety.faults;

import java.net.URI;
import java.util.Optional;
import java.util.stream.Stream;

/** The parts of a JDBC URL. */
record Address(String url) {

    String host() {
        return uri().getHost();
    }

    int port() {
        int standard = isPostgres() ? 5432 : 3306;
        return uri().getPort() < 0 ? standard : uri().getPort();
    }

    String database() {
        return uri().getPath().substring(1);
    }

    Optional<String> parameter(String name) {
        return Stream.of(uri().getQuery().split("&"))
                .filter(pair -> pair.startsWith(name + "="))
                .map(pair -> pair.substring(name.length() + 1))
                .findFirst();
    }

    boolean isPostgres() {
        return url.startsWith("jdbc:postgresql:");
    }

    Address onLoopback(int port) {
        return new Address(url.replaceFirst("//[^/]+/", "//127.0.0.1:" + port + "/"));
    }

    Address with(String parameters) {
        return new Address(url + "&" + parameters);
    }

    /** Returns the address without TLS, so that a proxy can read what passes. */
    Address unencrypted() {
        if (url.startsWith("jdbc:mysql:")) {
            return with("sslMode=DISABLED&allowPublicKeyRetrieval=true");
        }
        return isPostgres() ? with("sslmode=disable") : this;
    }

    Address withSocketTimeout(int seconds) {
        return with("socketTimeout=" + (isPostgres() ? seconds : seconds * 1000));
    }

    private URI uri() {
        return URI.create(url.substring("jdbc:".length()));
    }
}
