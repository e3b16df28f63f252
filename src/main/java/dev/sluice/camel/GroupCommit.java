package dev.sluice.camel;

import dev.sluice.delivery.Counts;
import dev.sluice.delivery.RunSummary;
import dev.sluice.fault.DeliveryFault;
import dev.sluice.fault.Fault;
import dev.sluice.fault.Mistake;
import dev.sluice.fault.Outage;
import dev.sluice.source.push.Push;
import dev.sluice.source.push.PushGroup;
import dev.sluice.source.push.Reply;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.apache.camel.Consumer;
import org.apache.camel.Exchange;

/** Loads all requests that are waiting as one delivery. None waits for company: they gather during the commit before. */
final class GroupCommit implements AutoCloseable {
    private static final Duration GRACE = Duration.ofSeconds(12);
    private static final Duration ROLLBACK = Duration.ofSeconds(5);
    private static final Duration AFTER_OUTAGE = Duration.ofSeconds(1);
    private static final Duration BETWEEN_LOG_LINES = Duration.ofSeconds(10);

    private final Consumer consumer;
    private final Run run;
    private final Function<List<Push>, PushGroup> groups;
    private final Thread thread;
    private List<Push> waiting = new ArrayList<>();
    private boolean isClosed;
    private Counts counts = Counts.NONE;
    private long downUntil = System.nanoTime();
    private long quietUntil = System.nanoTime();

    GroupCommit(Consumer consumer, Run logged, Function<List<Push>, PushGroup> groups) {
        this.consumer = consumer;
        this.run = new Run(logged.request(), new Listener(logged.listener()));
        this.groups = groups;
        thread = new Thread(this::serve, "sluice-push-" + logged.request().route());
        thread.setDaemon(true);
        thread.start();
    }

    synchronized void add(Push push) {
        if (isClosed) {
            push.answer(Reply.Refused.unavailable());
        } else {
            waiting.add(push);
            notifyAll();
        }
    }

    /** What is waiting is still loaded and answered. */
    @Override
    public void close() throws InterruptedException {
        synchronized (this) {
            isClosed = true;
            notifyAll();
        }
        try {
            thread.join(GRACE.toMillis());
        } finally {
            thread.interrupt();
        }
        thread.join(ROLLBACK.toMillis());
    }

    private void serve() {
        for (List<Push> pushes = take(); !pushes.isEmpty(); pushes = take()) {
            deliver(pushes);
        }
    }

    /** Empty only at the end. */
    private synchronized List<Push> take() {
        try {
            while (waiting.isEmpty() && !isClosed) {
                wait();
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        List<Push> taken = waiting;
        waiting = new ArrayList<>();
        return taken;
    }

    private void deliver(List<Push> pushes) {
        if (System.nanoTime() - downUntil < 0 || Thread.currentThread().isInterrupted()) {
            pushes.forEach(push -> push.answer(Reply.Refused.unavailable()));
            return;
        }
        PushGroup group = groups.apply(pushes);
        Ticket.Verdict verdict = send(group);
        Fault fault = verdict.fault();
        if (verdict.isLoaded()) {
            group.acknowledge(counts);
        } else if (fault == null || fault instanceof Outage) {
            downUntil = System.nanoTime() + AFTER_OUTAGE.toNanos();
            pushes.forEach(push -> push.answer(Reply.Refused.unavailable()));
        } else if (pushes.size() > 1) {
            // One request may be to blame, and must not take the others with it.
            deliver(pushes.subList(0, pushes.size() / 2));
            deliver(pushes.subList(pushes.size() / 2, pushes.size()));
        } else {
            pushes.get(0)
                    .answer(
                            fault instanceof DeliveryFault
                                    ? new Reply.Refused(422, fault.getMessage())
                                    : Reply.Refused.unavailable());
        }
    }

    private Ticket.Verdict send(PushGroup group) {
        Exchange exchange = consumer.getEndpoint().createExchange();
        exchange.getExchangeExtension().setFromRouteId(run.request().route());
        exchange.getMessage().setBody((Input) group::source);
        Ticket.Verdict verdict = Ticket.send(consumer.getProcessor(), exchange, run);
        if (!verdict.isLoaded() && verdict.fault() == null) {
            run.listener().failed(new Mistake("pushed events did not reach etl:read; every path needs that step"));
        }
        return verdict;
    }

    /** Keeps the counts, and spares the log hundreds of lines a second. The run log has every commit. */
    private final class Listener implements RunListener {
        private final RunListener log;

        Listener(RunListener log) {
            this.log = log;
        }

        @Override
        public void delivered(RunSummary summary) {
            counts = summary.counts();
            if (summary.fault() != null || System.nanoTime() - quietUntil >= 0) {
                quietUntil = System.nanoTime() + BETWEEN_LOG_LINES.toNanos();
                log.delivered(summary);
            }
        }

        @Override
        public void failed(Fault fault) {
            log.failed(fault);
        }

        @Override
        public void notice(String message) {
            log.notice(message);
        }
    }
}
