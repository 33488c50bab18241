package io.queuety.internal.jdbc;

import io.queuety.internal.store.InvalidSettingsException;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Stops start-up on a server that is too old, before one of Queuety's statements fails on it. */
final class ServerVersion {

    /** To MySQL's driver, MariaDB before 11 calls itself 5.5.5, and gives its real version after that. */
    private static final Pattern NUMBERS = Pattern.compile("(?:5\\.5\\.5-)?(\\d{1,6}(?:\\.\\d{1,6})*)");

    private ServerVersion() {}

    /** Takes the version as the driver reports it. One that does not begin with a number passes. */
    static void check(Dialect dialect, String version) {
        switch (dialect) {
            case POSTGRESQL -> require("PostgreSQL", "14", version);
            // The tables' collation, utf8mb4_0900_bin, came with it.
            case MYSQL -> require("MySQL", "8.0.17", version);
            // SKIP LOCKED came with it.
            case MARIADB -> require("MariaDB", "10.6", version);
            case H2 -> {}
        }
    }

    private static void require(String product, String oldest, String version) {
        Matcher found = NUMBERS.matcher(version);
        if (found.lookingAt() && Arrays.compare(numbers(found.group(1)), numbers(oldest)) < 0) {
            throw new InvalidSettingsException(
                    "Queuety needs " + product + " " + oldest + " or newer, and its database is " + product + " "
                            + found.group(1) + ".",
                    "Upgrade the server, or give Queuety a DataSource for a newer one, marked @QueuetyDataSource.");
        }
    }

    private static int[] numbers(String version) {
        return Arrays.stream(version.split("\\.")).mapToInt(Integer::parseInt).toArray();
    }
}
