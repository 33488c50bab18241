package io.queuety.benchmark.process;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.queuety.benchmark.contender.Adapter;
import io.queuety.benchmark.contender.Dispatcher;
import io.queuety.benchmark.contender.Probe;
import io.queuety.benchmark.contender.Workload;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;

/** What a child JVM holds between calls: its pools, and at most one worker or application. */
public final class Node {

    /** A connection for each thread, and some for polling and leases. */
    private static final int POOL_SIZE = Adapter.THREADS + 4;

    private static final int BATCH = 5_000;

    private final Adapter adapter;
    private final Map<String, HikariDataSource> pools = new HashMap<>();
    private final Instruments instruments = new Instruments();
    private Probe probe = new Probe(Workload.NO_OP.runs());
    private CompletableFuture<Boolean> gate = new CompletableFuture<>();
    private Future<AutoCloseable> running = CompletableFuture.completedFuture(() -> {});

    Node(Adapter adapter) {
        this.adapter = adapter;
    }

    /** Returns the pool for a database. It opens connections as they are first needed, which is in the warm-up. */
    public HikariDataSource pool(String url) {
        return pools.computeIfAbsent(url, jdbcUrl -> {
            HikariConfig config = new HikariConfig();
            config.setJdbcUrl(jdbcUrl);
            config.setMaximumPoolSize(POOL_SIZE);
            config.setMinimumIdle(0);
            config.setIdleTimeout(0);
            adapter.tune(config);
            return new HikariDataSource(config);
        });
    }

    public void closePools() {
        pools.values().forEach(HikariDataSource::close);
        pools.clear();
    }

    public void install(String url) throws Exception {
        adapter.install(pool(url));
    }

    public Dispatcher dispatcher(String url, Workload workload) throws Exception {
        return adapter.dispatcher(pool(url), workload);
    }

    public void fill(String url, Workload workload, int jobs) throws Exception {
        try (Dispatcher dispatcher = dispatcher(url, workload)) {
            for (int first = 0; first < jobs; first += BATCH) {
                dispatcher.dispatchAll(first, Math.min(BATCH, jobs - first));
            }
        }
    }

    /** Builds a worker, and returns when it has only to {@link #start()}. */
    public void prepare(String url, Workload workload) throws Exception {
        HikariDataSource pool = pool(url);
        CompletableFuture<Boolean> ready = new CompletableFuture<>();
        probe = new Probe(workload.runs());
        gate = new CompletableFuture<>();
        CompletableFuture<AutoCloseable> worker = new CompletableFuture<>();
        new Thread(
                        () -> {
                            try {
                                worker.complete(adapter.worker(pool, workload, probe, () -> {
                                    ready.complete(true);
                                    gate.join();
                                }));
                            } catch (Exception | LinkageError e) {
                                worker.completeExceptionally(e);
                            }
                        },
                        "start")
                .start();
        running = worker;
        CompletableFuture.anyOf(ready, worker).get();
    }

    /** Lets the worker start, without waiting for it, so that several can start together. */
    public void start() {
        gate.complete(true);
    }

    public void awaitStarted() throws ExecutionException, InterruptedException {
        running.get();
    }

    /** Keeps an application or a dispatcher until {@link #stop()}. */
    public void keep(AutoCloseable application) {
        running = CompletableFuture.completedFuture(application);
    }

    public <T> T kept(Class<T> type) throws ExecutionException, InterruptedException {
        return type.cast(running.get());
    }

    public void stop() throws Exception {
        running.get().close();
        keep(() -> {});
    }

    public Probe probe() {
        return probe;
    }

    public Instruments instruments() {
        return instruments;
    }
}
