package io.queuety.actuate;

import io.queuety.internal.limit.Bounds;
import java.security.Principal;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.EndpointId;
import org.springframework.boot.actuate.endpoint.SecurityContext;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.Selector.Match;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;
import org.springframework.util.MimeTypeUtils;

/**
 * The routes under {@code /actuator/queuety}. Names and keys travel as parameters, since servers refuse some of their
 * characters in a path.
 */
@WebEndpoint(id = QueuetyEndpoint.ID, defaultAccess = Access.READ_ONLY)
final class QueuetyEndpoint {

    static final String ID = "queuety";
    static final EndpointId ENDPOINT_ID = EndpointId.of(ID);

    private static final Logger log = LoggerFactory.getLogger(QueuetyEndpoint.class);

    private final ClusterPages cluster;
    private final JobPages jobs;
    private final BatchPages batches;
    private final SchedulePages schedules;
    private final JobActions jobActions;
    private final LimitActions limitActions;
    private final Grants grants;

    QueuetyEndpoint(
            ClusterPages cluster,
            JobPages jobs,
            BatchPages batches,
            SchedulePages schedules,
            JobActions jobActions,
            LimitActions limitActions,
            Grants grants) {
        this.cluster = cluster;
        this.jobs = jobs;
        this.batches = batches;
        this.schedules = schedules;
        this.jobActions = jobActions;
        this.limitActions = limitActions;
        this.grants = grants;
    }

    @ReadOperation
    WebEndpointResponse<byte[]> overview(Request request) {
        return read(new String[0], request);
    }

    @ReadOperation(produces = MimeTypeUtils.ALL_VALUE)
    WebEndpointResponse<byte[]> read(@Selector(match = Match.ALL_REMAINING) String[] path, Request request) {
        String route = String.join("/", path);
        return DashboardFiles.at(route).orElseGet(() -> Replies.json(() -> answer(route, request)));
    }

    /** Actuator takes only JSON here, which a form cannot send, and which another site's script must ask to send. */
    @WriteOperation
    WebEndpointResponse<byte[]> write(
            @Selector(match = Match.ALL_REMAINING) String[] path, Request request, SecurityContext security) {
        String route = String.join("/", path);
        return Replies.json(() -> {
            Map<String, Object> done = perform(route, request);
            cluster.expire();
            Principal user = security.getPrincipal();
            log.info("{} called {}: {}", user == null ? "Someone" : Bounds.quote(user.getName()), route, done);
            return done;
        });
    }

    private Object answer(String route, Request request) {
        if (route.equals("jobs")) {
            return jobs.search(request);
        }
        if (route.equals("selection")) {
            return jobActions.selection(request);
        }
        if (route.equals("limit")) {
            return cluster.limit(request);
        }
        if (route.equals("batches")) {
            return batches.search(request);
        }
        if (route.equals("schedules")) {
            return schedules.search(request);
        }
        if (route.startsWith("batches/")) {
            request.allowing(List.of());
            return batches.batch(Request.number("id", route.substring("batches/".length()), 1, Long.MAX_VALUE));
        }
        if (route.startsWith("jobs/")) {
            request.allowing(List.of());
            return jobs.job(Request.number("id", route.substring("jobs/".length()), 1, Long.MAX_VALUE));
        }
        request.allowing(List.of());
        return switch (route) {
            case "" -> cluster.overview();
            case "clock" -> jobs.clock();
            case "access" -> grants;
            default ->
                throw unknown(
                        route, "jobs, jobs/ID, selection, batches, batches/ID, schedules, limit, clock, access, ui");
        };
    }

    private Map<String, Object> perform(String route, Request request) {
        return switch (route) {
            case "jobs/retry" -> jobActions.retry(request);
            case "jobs/cancel" -> jobActions.cancel(request);
            case "jobs/abort" -> jobActions.abort(request);
            case "batches/cancel" -> batches.cancel(request);
            case "limit/pause" -> limitActions.pause(request);
            case "limit/resume" -> limitActions.resume(request);
            case "limit/register" -> limitActions.register(request);
            case "limit/unregister" -> limitActions.unregister(request);
            default ->
                throw unknown(
                        route,
                        "jobs/retry, jobs/cancel, jobs/abort, batches/cancel, limit/pause,"
                                + " limit/resume, limit/register, limit/unregister");
        };
    }

    private static NotFoundException unknown(String route, String known) {
        return new NotFoundException("There is no route " + Bounds.quote(route) + ". Known: " + known + ".");
    }
}
