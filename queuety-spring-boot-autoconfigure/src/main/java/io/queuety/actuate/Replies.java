package io.queuety.actuate;

import com.fasterxml.jackson.annotation.JsonInclude.Include;
import java.time.Duration;
import java.util.Map;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.dao.DataAccessException;
import org.springframework.transaction.TransactionException;
import org.springframework.util.MimeTypeUtils;
import tools.jackson.databind.json.JsonMapper;

/** Turns an answer, or the reason why there is none, into JSON and a status. */
final class Replies {

    private static final Logger log = LoggerFactory.getLogger(Replies.class);

    // Not the host's mapper: its naming and date settings would change what the dashboard reads.
    private static final JsonMapper JSON = JsonMapper.builder()
            .changeDefaultPropertyInclusion(inclusion -> inclusion.withValueInclusion(Include.NON_ABSENT))
            .build();

    private Replies() {}

    static WebEndpointResponse<byte[]> json(Supplier<Object> answer) {
        try {
            return reply(WebEndpointResponse.STATUS_OK, answer.get());
        } catch (IllegalArgumentException e) {
            return problem(WebEndpointResponse.STATUS_BAD_REQUEST, String.valueOf(e.getMessage()));
        } catch (NotFoundException e) {
            return problem(WebEndpointResponse.STATUS_NOT_FOUND, String.valueOf(e.getMessage()));
        } catch (DataAccessException | TransactionException e) {
            log.warn("The endpoint could not use the database: {}", e.toString());
            return problem(
                    WebEndpointResponse.STATUS_SERVICE_UNAVAILABLE,
                    "The database did not answer. The application's log has the cause.");
        }
    }

    static double seconds(Duration length) {
        return length.getSeconds() + length.getNano() / 1e9;
    }

    private static WebEndpointResponse<byte[]> problem(int status, String message) {
        return reply(status, Map.of("message", message));
    }

    private static WebEndpointResponse<byte[]> reply(int status, Object body) {
        return new WebEndpointResponse<>(JSON.writeValueAsBytes(body), status, MimeTypeUtils.APPLICATION_JSON);
    }
}
