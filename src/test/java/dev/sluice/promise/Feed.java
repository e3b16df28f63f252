package dev.sluice.promise;

import java.util.List;

/** A source of numbered records, and the routes that read it. Each route is to get every record once. */
abstract class Feed implements AutoCloseable {
    private volatile int sent;

    abstract List<Route> routes();

    /** Returns once the source surely has the records, which may be after an outage. */
    abstract void put(Numbers numbers) throws Exception;

    /** Whether records wait that Sluice must take one delivery at a time, so that more would only pile up. */
    boolean isBehind() {
        return false;
    }

    final synchronized void send(int count) throws Exception {
        put(new Numbers(sent + 1, sent + count));
        sent += count;
    }

    final Numbers sent() {
        return new Numbers(1, sent);
    }

    @Override
    public void close() {}
}
