package io.queuety.docs;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** A page of the manual. Its Java blocks make up one package, and may leave out the common imports. */
record Page(Path file) {

    static final Path ROOT = Path.of("..");
    static final Page RECIPES = new Page(ROOT.resolve("docs/recipes.md"));
    static final String PACKAGE = "example";

    private static final String IMPORTS =
            """
            io.queuety.*
            io.queuety.http.*
            io.queuety.test.*
            java.net.*
            java.time.*
            java.util.*
            java.util.stream.*
            javax.sql.DataSource
            org.junit.jupiter.api.*
            org.springframework.beans.factory.annotation.*
            org.springframework.boot.*
            org.springframework.boot.autoconfigure.*
            org.springframework.boot.context.properties.*
            org.springframework.boot.jdbc.*
            org.springframework.boot.test.context.*
            org.springframework.context.annotation.*
            org.springframework.http.*
            org.springframework.http.MediaType
            org.springframework.jdbc.core.*
            org.springframework.jdbc.core.simple.*
            org.springframework.mail.*
            org.springframework.stereotype.*
            org.springframework.transaction.annotation.*
            org.springframework.web.bind.annotation.*
            org.springframework.web.client.*
            static org.assertj.core.api.Assertions.*
            """.lines().map(name -> "import " + name + ";").collect(joining());

    static Stream<Page> all() throws IOException {
        try (Stream<Path> files = Files.walk(ROOT.resolve("docs"))) {
            List<Path> docs = files.filter(file -> file.toString().endsWith(".md"))
                    .sorted()
                    .toList();
            return Stream.concat(Stream.of(ROOT.resolve("README.md")), docs.stream())
                    .map(Page::new);
        }
    }

    String text() {
        try {
            return Files.readString(file);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns the fenced blocks in a language, each with its code as group 1. */
    List<MatchResult> blocks(String language) {
        return Pattern.compile("(?ms)^ *```" + language + "\n(.*?)^ *```")
                .matcher(text())
                .results()
                .toList();
    }

    /** Compiles the Java blocks into a directory, and returns the compiler's complaints, with the page's line numbers. */
    String compile(Path classes) {
        List<JavaFileObject> sources = blocks("java").stream().map(this::source).toList();
        StringWriter complaints = new StringWriter();
        if (!sources.isEmpty()) {
            List<String> options = List.of("-proc:none", "-parameters", "-Xlint:deprecation", "-d", classes.toString());
            ToolProvider.getSystemJavaCompiler()
                    .getTask(complaints, null, null, options, null, sources)
                    .call();
        }
        return complaints.toString();
    }

    private JavaFileObject source(MatchResult block) {
        String linesAbove = text().substring(0, block.start(1)).replaceAll("[^\n]", "");
        String code = "package " + PACKAGE + ";" + IMPORTS + linesAbove + block.group(1);
        return new SimpleJavaFileObject(URI.create("page:/" + file.getFileName()), JavaFileObject.Kind.SOURCE) {
            @Override
            public CharSequence getCharContent(boolean ignoreEncodingErrors) {
                return code;
            }

            @Override
            public boolean isNameCompatible(String simpleName, Kind kind) {
                return !simpleName.endsWith("-info");
            }
        };
    }
}
