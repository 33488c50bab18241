package io.queuety.internal.jdbc;

import io.queuety.Limit;
import io.queuety.internal.limit.Expiry;
import io.queuety.internal.limit.Lane;
import io.queuety.internal.limit.Micros;
import io.queuety.internal.store.NewJob;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/** The hashes that are stored. They are part of the schema, and must never change. */
final class Hashes {

    private Hashes() {}

    static long lane(NewJob job) {
        return lane(
                new Lane(
                        0,
                        job.handler(),
                        job.queue(),
                        job.priority(),
                        job.limit(),
                        job.limits(),
                        !job.key().isEmpty(),
                        Expiry.ofLane(job.timing().expireAfter()),
                        job.timing().ordered()),
                job.guarded());
    }

    /** Returns the lane that the jobs of another move to when they join their keys' lines. */
    static long laneInLine(Lane lane) {
        return lane(
                new Lane(
                        0,
                        lane.handler(),
                        lane.queue(),
                        lane.priority(),
                        lane.limit(),
                        lane.limits(),
                        lane.keyed(),
                        lane.expireAfter(),
                        true),
                true);
    }

    static long line(String handler, String key) {
        return number(handler, key);
    }

    static @Nullable Long key(String handler, String key) {
        return key.isEmpty() ? null : number(handler, key);
    }

    /** Debounced jobs have ids of their own, apart from unique jobs'. */
    static String fingerprint(String handler, String id, boolean debounced) {
        return HexFormat.of().formatHex(debounced ? sha256(handler, id, "debounced") : sha256(handler, id));
    }

    private static long lane(Lane lane, boolean guarded) {
        Limit limit = lane.limit();
        return number(
                lane.handler(),
                lane.queue(),
                Integer.toString(Rows.stored(lane.priority())),
                limit == null ? "" : limit.max() + "/" + Micros.of(limit.window()),
                (lane.keyed() ? "keyed" : "")
                        + (lane.inLine() ? " in line" : "")
                        + (lane.expireAfter() > 0 ? " expiring " + lane.expireAfter() : "")
                        + (guarded ? "\0" + String.join("\0", lane.limits()) : ""));
    }

    private static long number(String... parts) {
        return ByteBuffer.wrap(sha256(parts)).getLong() & Long.MAX_VALUE;
    }

    private static byte[] sha256(String... parts) {
        try {
            return MessageDigest.getInstance("SHA-256")
                    .digest(String.join("\0", parts).getBytes(StandardCharsets.UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException(e);
        }
    }
}
