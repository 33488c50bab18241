package io.queuety.internal.limiter;

import io.queuety.internal.store.Outage;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * Lets one caller at a time do the database's work for all who wait, so that any number of threads takes one connection
 * and one commit. A caller that is alone waits for nobody.
 */
final class CallBatcher<Q, A> {

    private static final int LARGEST_BATCH = 200;

    private record Call<Q, A>(Q question, CompletableFuture<A> answer) {}

    private final Function<List<Q>, List<A>> work;
    private final Queue<Call<Q, A>> calls = new ConcurrentLinkedQueue<>();
    /** Fair, so that those who have their answer leave before the next batch begins. */
    private final Lock turn = new ReentrantLock(true);

    /** Takes work that answers its questions in order. */
    CallBatcher(Function<List<Q>, List<A>> work) {
        this.work = work;
    }

    A call(Q question) {
        Call<Q, A> call = new Call<>(question, new CompletableFuture<>());
        calls.add(call);
        // This thread may work for others, whom its interrupt must not fail.
        boolean interrupted = Thread.interrupted();
        turn.lock();
        try {
            while (!call.answer().isDone()) {
                answer(Stream.generate(calls::poll)
                        .takeWhile(Objects::nonNull)
                        .limit(LARGEST_BATCH)
                        .toList());
            }
            return call.answer().join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof RuntimeException cause ? cause : e;
        } finally {
            turn.unlock();
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void answer(List<Call<Q, A>> batch) {
        try {
            Iterator<A> answers =
                    work.apply(batch.stream().map(Call::question).toList()).iterator();
            batch.forEach(call -> call.answer().complete(answers.next()));
        } catch (RuntimeException | Error e) {
            if (batch.size() > 1 && Outage.isRefusal(e)) {
                batch.forEach(call -> answer(List.of(call)));
            } else {
                batch.forEach(call -> call.answer().completeExceptionally(e));
            }
        }
    }
}
