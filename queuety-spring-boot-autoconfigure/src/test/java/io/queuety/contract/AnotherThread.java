package io.queuety.contract;

import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Makes a call that may block, so that the test fails where it would hang. */
final class AnotherThread {

    private AnotherThread() {}

    static <T> T call(Supplier<T> call) {
        CompletableFuture<T> answer = CompletableFuture.supplyAsync(call, work -> new Thread(work).start());
        Part.soon().alias("the call returns").until(answer::isDone);
        return answer.join();
    }

    static void run(Runnable task) {
        call(() -> {
            task.run();
            return true;
        });
    }
}
