package io.queuety.contract;

import java.util.concurrent.CompletableFuture;

/** A transaction that does its work on another thread, and then stays open. Closing it rolls it back. */
final class OpenTransaction implements AutoCloseable {

    private final CompletableFuture<Boolean> commits = new CompletableFuture<>();
    private final CompletableFuture<Void> worked = new CompletableFuture<>();
    private final CompletableFuture<Void> ended = new CompletableFuture<>();

    private OpenTransaction() {}

    /** Returns once the work is done. */
    static OpenTransaction in(App app, Runnable work) {
        OpenTransaction open = new OpenTransaction();
        new Thread(() -> open.run(app, work)).start();
        open.worked.join();
        return open;
    }

    void commit() {
        commits.complete(true);
        ended.join();
    }

    void rollBack() {
        commits.complete(false);
        ended.join();
    }

    @Override
    public void close() {
        rollBack();
    }

    private void run(App app, Runnable work) {
        try {
            app.transaction().executeWithoutResult(transaction -> {
                work.run();
                worked.complete(null);
                if (!commits.join()) {
                    transaction.setRollbackOnly();
                }
            });
            ended.complete(null);
        } catch (Throwable e) {
            worked.completeExceptionally(e);
            ended.completeExceptionally(e);
        }
    }
}
