package io.queuety.internal.jdbc;

import io.queuety.Limit;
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
        Limit limit = job.limit();
        return number(
                job.handler(),
                job.queue(),
                Integer.toString(Rows.stored(job.priority())),
                limit == null ? "" : limit.max() + "/" + Micros.of(limit.window()),
                (job.key().isEmpty() ? "" : "keyed") + (job.guarded() ? "\0" + String.join("\0", job.limits()) : ""));
    }

    static @Nullable Long key(String handler, String key) {
        return key.isEmpty() ? null : number(handler, key);
    }

    static String fingerprint(String handler, String uniqueId) {
        return HexFormat.of().formatHex(sha256(handler, uniqueId));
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
