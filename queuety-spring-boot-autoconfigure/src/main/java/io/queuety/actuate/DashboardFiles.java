package io.queuety.actuate;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.RuntimeHints;
import org.springframework.aot.hint.RuntimeHintsRegistrar;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.core.io.ClassPathResource;
import org.springframework.util.MimeType;

/** The dashboard's page, scripts and styles. */
final class DashboardFiles {

    static final String FOLDER = "io/queuety/dashboard/";

    // A page opened as ui/ asks for ui/ui/app.js. A name has no slash, so it cannot leave the folder.
    private static final Pattern FILE = Pattern.compile("ui/(?:ui/)?(\\w[\\w.]*\\.(js|css|svg))");

    private static final Map<String, String> TYPES =
            Map.of("js", "text/javascript", "css", "text/css", "svg", "image/svg+xml");

    private DashboardFiles() {}

    /** Keeps the files in a native image. */
    static final class Hints implements RuntimeHintsRegistrar {

        @Override
        public void registerHints(RuntimeHints hints, @Nullable ClassLoader classLoader) {
            hints.resources().registerPattern(FOLDER + "*");
        }
    }

    static Optional<WebEndpointResponse<byte[]>> at(String route) {
        if (route.equals("ui")) {
            return read("index.html", "text/html");
        }
        Matcher file = FILE.matcher(route);
        return file.matches() ? read(file.group(1), TYPES.getOrDefault(file.group(2), "")) : Optional.empty();
    }

    private static Optional<WebEndpointResponse<byte[]>> read(String name, String type) {
        ClassPathResource file = new ClassPathResource(FOLDER + name, DashboardFiles.class.getClassLoader());
        if (!file.exists()) {
            return Optional.empty();
        }
        try {
            return Optional.of(new WebEndpointResponse<>(
                    file.getContentAsByteArray(), new MimeType(MimeType.valueOf(type), StandardCharsets.UTF_8)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
