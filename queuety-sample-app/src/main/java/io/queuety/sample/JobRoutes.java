package io.queuety.sample;

import static org.springframework.http.HttpStatus.ACCEPTED;
import static org.springframework.http.HttpStatus.BAD_REQUEST;
import static org.springframework.http.HttpStatus.NOT_FOUND;

import io.queuety.Explanation;
import io.queuety.QueuetyJobRepository;
import io.queuety.QueuetyTemplate;
import java.util.List;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.ResponseStatus;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;

@RestController
class JobRoutes {

    private static final int LARGEST_BURST = 10_000;

    record Burst(String handler, int count) {}

    record Order(int count) {}

    private final QueuetyTemplate queuety;
    private final QueuetyJobRepository jobs;
    private final Anthology anthology;

    JobRoutes(QueuetyTemplate queuety, QueuetyJobRepository jobs, Anthology anthology) {
        this.queuety = queuety;
        this.jobs = jobs;
        this.anthology = anthology;
    }

    @PostMapping("/prompts")
    @ResponseStatus(ACCEPTED)
    long prompt(@RequestBody Prompt prompt) {
        if (prompt.text() == null || prompt.text().isBlank() || prompt.text().length() > Prompt.LONGEST_TEXT) {
            throw new ResponseStatusException(
                    BAD_REQUEST, "Give a text of 1 to " + Prompt.LONGEST_TEXT + " characters.");
        }
        return queuety.dispatch(prompt.toJob());
    }

    @PostMapping("/bursts")
    @ResponseStatus(ACCEPTED)
    List<Long> burst(@RequestBody Burst burst) {
        if (Examples.HANDLERS.stream().noneMatch(name -> name.equals(burst.handler()))) {
            throw new ResponseStatusException(BAD_REQUEST, "Give one of the handlers " + Examples.HANDLERS + ".");
        }
        return queuety.dispatchAll(Examples.of(burst.handler(), checked(burst.count())));
    }

    @PostMapping("/anthologies")
    @ResponseStatus(ACCEPTED)
    long anthology(@RequestBody Order order) {
        return anthology.order(checked(order.count())).value();
    }

    @GetMapping("/jobs/{id}")
    Explanation explain(@PathVariable long id) {
        return jobs.explain(id)
                .orElseThrow(() -> new ResponseStatusException(NOT_FOUND, "There is no job " + id + "."));
    }

    private static int checked(int count) {
        if (count < 1 || count > LARGEST_BURST) {
            throw new ResponseStatusException(BAD_REQUEST, "Give a count from 1 to " + LARGEST_BURST + ".");
        }
        return count;
    }
}
