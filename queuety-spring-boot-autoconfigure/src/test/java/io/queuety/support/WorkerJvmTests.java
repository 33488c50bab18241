package io.queuety.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.annotation.Bean;

class WorkerJvmTests {

    /** Every test of a limit across processes rests on this. */
    @Test
    void factsOfAKilledJvmSurviveOnTheClockOfThisOne() {
        Journal journal = Journal.create();
        journal.record("before", "");
        try (WorkerJvm jvm = WorkerJvm.of(Greeter.class, "jdbc:h2:mem:greeter")
                .properties("spring.main.keep-alive=true")
                .journal(journal)
                .start()) {
            jvm.freeze();
            jvm.thaw();
            jvm.kill();
            journal.record("after", "");

            List<Fact> facts = journal.all();
            assertThat(facts).extracting(Fact::kind).containsExactly("before", "greeting", "after");
            assertThat(facts.get(1).pid()).isEqualTo(jvm.pid());
            assertThat(facts.get(1).key()).isEqualTo("two\nlines ");
            assertThat(jvm.awaitExit()).isEqualTo(128 + 9);
        }
    }

    static class Greeter {

        @Bean
        ApplicationRunner greet(Journal journal) {
            return arguments -> journal.record("greeting", "two\nlines ");
        }
    }
}
