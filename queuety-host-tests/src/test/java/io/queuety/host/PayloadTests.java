package io.queuety.host;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.queuety.JobStatus;
import io.queuety.QueuetyHandler;
import io.queuety.QueuetyTemplate;
import io.queuety.support.ScratchDatabase;
import io.queuety.support.TestDatabase;
import jakarta.annotation.PostConstruct;
import java.time.ZonedDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import tools.jackson.databind.json.JsonMapper;

/** The handler gets what was sent, or the log says what it does not get. */
@ExtendWith(OutputCaptureExtension.class)
class PayloadTests {

    private static final List<Payment> PAYMENTS = List.of(new Card("4242"), new Cash(150));
    private static final ZonedDateTime BERLIN = ZonedDateTime.parse("2027-03-27T09:00+01:00[Europe/Berlin]");

    @JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME)
    sealed interface Payment {}

    record Card(String number) implements Payment {}

    record Cash(long cents) implements Payment {}

    static class Basket {
        private final List<String> items = new ArrayList<>();

        public List<String> getItems() {
            return items;
        }
    }

    static class GiftBasket extends Basket {
        public String greeting = "confidential";
    }

    static class Price {
        private long cents = 987_654_321;

        public long cents() {
            return cents;
        }

        public String getCurrency() {
            return "confidential";
        }
    }

    static class Till {
        final List<Object> received = new CopyOnWriteArrayList<>();

        @QueuetyHandler("pay")
        void pay(List<Payment> payments) {
            received.add(payments);
        }

        @QueuetyHandler("remind")
        void remind(ZonedDateTime at) {
            received.add(at);
        }

        @QueuetyHandler("pack")
        void pack(Basket basket) {
            received.add(basket.getItems());
        }

        @QueuetyHandler("charge")
        void charge(Price price) {}
    }

    @ParameterizedTest
    @EnumSource
    void valuesArriveFromAProcessWithTheHandlersAndFromOneWithout(TestDatabase kind) {
        Basket basket = new Basket();
        basket.getItems().add("tea");
        try (ScratchDatabase database = kind.create();
                Host worker = Host.start(Till.class, database.url());
                Host web = Host.start(database.url(), "queuety.worker.enabled=false")) {
            List<Object> received = worker.bean(Till.class).received;
            for (Host sender : List.of(worker, web)) {
                received.clear();
                worker.awaitEnd(sender.queuety().dispatch("pay", PAYMENTS));
                worker.awaitEnd(sender.queuety().dispatch("remind", BERLIN));
                worker.awaitEnd(sender.queuety().dispatch("pack", basket));
                assertThat(received).containsExactly(PAYMENTS, BERLIN, List.of("tea"));
            }
            assertThat(worker.bean(JsonMapper.class).writeValueAsString(List.of(new Cash(1), BERLIN)))
                    .as("what the application's own mapper writes")
                    .isEqualTo("[{\"cents\":1},\"2027-03-27T09:00:00+01:00\"]");
        }
    }

    @Test
    void aLostFieldIsNamedOnceAndItsJobsRun(CapturedOutput console) {
        try (ScratchDatabase database = TestDatabase.H2.create();
                Host host = Host.start(Till.class, database.url())) {
            for (int i = 0; i < 2; i++) {
                long charge = host.queuety().dispatch("charge", new Price());
                long pack = host.queuety().dispatch("pack", new GiftBasket());
                assertThat(List.of(charge, pack))
                        .allMatch(id -> host.awaitEnd(id).status() == JobStatus.COMPLETED);
            }
        }
        assertThat(console)
                .containsOnlyOnce("Price are not stored: cents")
                .containsOnlyOnce("Basket: greeting")
                .doesNotContain("confidential", "987654321");
    }

    static class EarlyTill extends Till {
        private final QueuetyTemplate queuety;
        long payment;

        EarlyTill(QueuetyTemplate queuety) {
            this.queuety = queuety;
        }

        @PostConstruct
        void open() {
            payment = queuety.dispatch("pay", PAYMENTS);
            queuety.dispatch("charge", new Price());
        }
    }

    @Test
    void aDispatchFromPostConstructIsKeptAndChecked(CapturedOutput console) {
        try (ScratchDatabase database = TestDatabase.H2.create();
                Host host = Host.start(EarlyTill.class, database.url())) {
            EarlyTill till = host.bean(EarlyTill.class);
            host.awaitEnd(till.payment);
            assertThat(till.received).containsExactly(PAYMENTS);
            assertThat(console).containsOnlyOnce("Price are not stored: cents");
        }
    }
}
