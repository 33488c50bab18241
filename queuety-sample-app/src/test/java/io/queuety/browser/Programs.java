package io.queuety.browser;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Optional;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Assumptions;

/** Finds the programs that tests run. */
public final class Programs {

    private Programs() {}

    /** Returns the first of these on the PATH. Without one it skips the test, or fails it under {@code CI=true}. */
    public static Path require(String... names) {
        Optional<Path> found = Arrays.stream(names)
                .flatMap(name -> Pattern.compile(File.pathSeparator)
                        .splitAsStream(System.getenv("PATH"))
                        .map(directory -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .findFirst();
        String cure = "No " + names[0] + " on the PATH: install it to run this test.";
        if (found.isEmpty() && Boolean.parseBoolean(System.getenv("CI"))) {
            throw new AssertionError(cure);
        }
        return found.orElseGet(() -> Assumptions.abort(cure));
    }
}
