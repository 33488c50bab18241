package io.queuety.faults;

import java.util.regex.Pattern;

/** The traffic of a connection's current transaction, both ways, with a character for each byte. */
final class Transcript {

    /** PostgreSQL's "ready for a query, and in no transaction". */
    private static final String POSTGRES_IDLE = "Z\0\0\0\5I";

    /** MySQL's and MariaDB's query packets: a length, a sequence number, the command 3, and the text. */
    private static final Pattern INNODB_END =
            Pattern.compile("(?is).\0\0\0\3(?:\0\1)?(commit|rollback|set autocommit=1)");

    private static final int LONGEST = 1 << 20;

    private final StringBuilder text = new StringBuilder();
    private String request = "";
    private boolean ended;

    synchronized void addRequest(String bytes) {
        if (ended || text.length() > LONGEST) {
            text.setLength(0);
            ended = false;
        }
        request = bytes;
        text.append(bytes);
    }

    synchronized void addAnswer(String bytes) {
        text.append(bytes);
        ended = bytes.endsWith(POSTGRES_IDLE) || INNODB_END.matcher(request).matches();
    }

    synchronized boolean committed() {
        return ended && !Pattern.compile("(?i)rollback").matcher(request).find();
    }

    synchronized boolean contains(Pattern pattern) {
        return pattern.matcher(text).find();
    }
}
