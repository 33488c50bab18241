package io.queuety.internal.claim;

import io.queuety.internal.store.Claim;
import java.util.List;

/** What the claiming part of a round gave. See {@link Round}. */
record Claimed(List<Claim> claims, Unstartable unstartable, boolean needsThread) {}
