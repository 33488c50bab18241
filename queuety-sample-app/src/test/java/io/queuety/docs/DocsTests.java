package io.queuety.docs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DocsTests {

    @TempDir
    Path directory;

    /** The recipes need the providers' clients, so {@code queuety-client-tests} compiles them. */
    static Stream<Page> pages() throws IOException {
        return Page.all().filter(page -> !page.equals(Page.RECIPES));
    }

    @ParameterizedTest
    @MethodSource("pages")
    void javaBlocksCompile(Page page) {
        assertThat(page.compile(directory)).isEmpty();
    }

    @Test
    void aBlockThatDoesNotCompileIsNamedByItsLine() throws IOException {
        Page page = new Page(Files.writeString(directory.resolve("page.md"), """
                # A page

                ```java
                record Sender(QueuetyTemplate queuety) {
                    void send() { queuety.enqueue(); }
                }
                ```
                """));

        assertThat(page.compile(directory)).contains("page.md:5", "enqueue()");
    }
}
