package dev.sluice.promise;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** Keeps all feeds sending, each on a thread of its own. */
final class Traffic implements AutoCloseable {
    /** More than one batch. */
    static final int MANY = 1200;

    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final List<Future<?>> senders = new ArrayList<>();
    private final CountDownLatch end = new CountDownLatch(1);

    Traffic(List<Feed> feeds, Duration meanPause, Random seeds) {
        for (Feed feed : feeds) {
            Random random = new Random(seeds.nextLong());
            senders.add(threads.submit(() -> {
                while (!end.await(random.nextLong(2 * meanPause.toMillis()), TimeUnit.MILLISECONDS)) {
                    if (!feed.isBehind()) {
                        feed.send(random.nextInt(40) == 0 ? MANY : 20 + random.nextInt(80));
                    }
                }
                return null;
            }));
        }
    }

    /** Lets each feed end what it is sending. */
    void finish() throws InterruptedException, ExecutionException {
        end.countDown();
        for (Future<?> sender : senders) {
            sender.get();
        }
    }

    @Override
    public void close() {
        threads.shutdownNow();
    }
}
