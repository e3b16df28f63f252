package dev.sluice.camel;

import dev.sluice.fault.Mistake;
import java.io.File;
import java.util.Objects;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.apache.camel.Component;
import org.apache.camel.Processor;
import org.apache.camel.component.file.FileConsumer;
import org.apache.camel.component.file.FileEndpoint;
import org.apache.camel.component.file.GenericFileOperations;
import org.apache.camel.component.file.GenericFileProcessStrategy;

/** A folder that files are dropped into. */
final class DropEndpoint extends FileEndpoint implements SafeEndpoint {
    private final Routes routes;
    private final Lock turn = new ReentrantLock();

    DropEndpoint(String uri, Component component, Routes routes) {
        super(uri, component);
        this.routes = routes;
        setInitialDelay(0);
    }

    /** Held while files are taken, so that the service and a {@code run} beside it keep their order. */
    Lock turn() {
        return turn;
    }

    /** Whether the route says itself what becomes of a loaded file. */
    boolean hasOwnEnding() {
        return isNoop() || isDelete() || getMove() != null;
    }

    boolean hasOwnOrder() {
        return getSorter() != null || getSortBy() != null || isShuffle() || isPreSort();
    }

    @Override
    public void drain(Processor route, Run run) throws Exception {
        // A consumer stops its processor if that is a service, and the route must go on.
        DropConsumer consumer = (DropConsumer) createConsumer(exchange -> route.process(exchange));
        consumer.setRouteId(run.request().route());
        consumer.setStartScheduler(false);
        consumer.setMaxMessagesPerPoll(0);
        consumer.start();
        try {
            consumer.drain(run);
        } finally {
            consumer.stop();
        }
    }

    @Override
    public FileConsumer createConsumer(Processor processor) throws Exception {
        if (getPreMove() != null) {
            throw new Mistake("preMove would strand a file when its load is cut short; leave it out, since a file"
                    + " that is being loaded is never read twice");
        }
        // The consumer remembers the files that stay, and unlike Camel it notices when one changes.
        if (getIdempotent() == null) {
            setIdempotent(false);
        }
        // The limit must apply after sorting.
        setEagerMaxMessagesPerPoll(false);
        return super.createConsumer(processor);
    }

    @Override
    protected FileConsumer newFileConsumer(Processor processor, GenericFileOperations<File> operations) {
        GenericFileProcessStrategy<File> stock =
                Objects.requireNonNullElseGet(getProcessStrategy(), this::createGenericFileStrategy);
        return new DropConsumer(this, processor, operations, stock, routes);
    }
}
