package io.queuety.internal.handler;

import static java.util.Comparator.comparingInt;

import java.util.Collection;
import java.util.List;
import java.util.Locale;

/** Compares names as people mistype them. */
public final class Spelling {

    private static final int SUGGESTIONS = 3;
    private static final int TYPO_EDITS = 2;

    private Spelling() {}

    /** Returns what is left of a name without its case and punctuation. */
    public static String plain(String name) {
        return name.toLowerCase(Locale.ROOT).replaceAll("[^\\p{L}\\p{N}]", "");
    }

    /** Returns the few candidates that are most like the name, the nearest first. */
    public static List<String> nearest(String name, Collection<String> candidates) {
        return candidates.stream()
                .sorted(comparingInt(candidate -> edits(plain(name), plain(candidate))))
                .limit(SUGGESTIONS)
                .toList();
    }

    static boolean isTypo(String name, String of) {
        return edits(plain(name), plain(of)) <= Math.min(TYPO_EDITS, of.length() / 3);
    }

    private static int edits(String from, String to) {
        int[] row = new int[to.length() + 1];
        for (int i = 0; i <= from.length(); i++) {
            int[] above = row.clone();
            for (int j = 0; j <= to.length(); j++) {
                if (i == 0 || j == 0) {
                    row[j] = i + j;
                } else {
                    int replace = above[j - 1] + (from.charAt(i - 1) == to.charAt(j - 1) ? 0 : 1);
                    row[j] = Math.min(replace, Math.min(above[j], row[j - 1]) + 1);
                }
            }
        }
        return row[to.length()];
    }
}
