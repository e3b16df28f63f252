package dev.sluice.camel;

import static java.util.Objects.requireNonNull;

import dev.sluice.fault.DeliveryFault;
import dev.sluice.fault.Fault;
import dev.sluice.fault.Outage;
import dev.sluice.step.Checksum;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Processor;
import org.apache.camel.component.file.FileConsumer;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.component.file.GenericFileOnCompletion;
import org.apache.camel.component.file.GenericFileOperations;
import org.apache.camel.component.file.GenericFileProcessStrategy;
import org.jspecify.annotations.Nullable;

/** Takes the whole files of a folder one by one, oldest first, and moves each only as its ticket's verdict says. */
final class DropConsumer extends FileConsumer {
    private final DropEndpoint folder;
    private final Routes routes;
    private final Archive archive;
    private final Backoff backoff = new Backoff();
    /** Files that were dealt with but stay in the folder. */
    private final Map<Path, FileState> leftAlone = new HashMap<>();

    private final Arrivals arrivals;
    private @Nullable Run ownOrder;

    DropConsumer(
            DropEndpoint folder,
            Processor processor,
            GenericFileOperations<File> operations,
            GenericFileProcessStrategy<File> stock,
            Routes routes) {
        super(folder, processor, operations, stock);
        this.folder = folder;
        this.routes = routes;
        this.archive = new Archive(folder.getFile().toPath());
        this.arrivals = new Arrivals(routes.project().settings().get(Arrivals.QUIET_PERIOD));
    }

    void drain(Run run) throws Exception {
        ownOrder = run;
        poll();
    }

    @Override
    protected int poll() throws Exception {
        if (!backoff.isOver()) {
            return 0;
        }
        folder.turn().lockInterruptibly();
        try {
            Path path = folder.getFile().toPath();
            if (Files.exists(path) && !(Files.isDirectory(path) && Files.isReadable(path))) {
                fail(new Outage("cannot list " + path + "; it must be a folder that may be read"));
                return 0;
            }
            return super.poll();
        } finally {
            folder.turn().unlock();
        }
    }

    @Override
    protected boolean isMatchedHiddenFile(Supplier<GenericFile<File>> file, String name, boolean isDirectory) {
        return !(isDirectory ? Archive.isOwnFolder(name) : Arrivals.isNeverData(name))
                && super.isMatchedHiddenFile(file, name, isDirectory);
    }

    @Override
    public int processBatch(Queue<Object> listed) {
        Map<Path, Exchange> exchanges = new LinkedHashMap<>();
        listed.forEach(
                exchange -> exchanges.put(fileOf((Exchange) exchange).getFile().toPath(), (Exchange) exchange));
        int taken = 0;
        try {
            List<Drop> drops = wholeFiles(exchanges.keySet());
            for (Iterator<Drop> next = drops.iterator(); next.hasNext() && backoff.isOver() && mayGoOn(); ) {
                Drop drop = next.next();
                Exchange exchange = requireNonNull(exchanges.get(drop.file()));
                exchange.setProperty(ExchangePropertyKey.BATCH_INDEX, taken++);
                exchange.setProperty(ExchangePropertyKey.BATCH_SIZE, drops.size());
                exchange.setProperty(ExchangePropertyKey.BATCH_COMPLETE, !next.hasNext());
                if (take(drop, exchange)) {
                    exchanges.remove(drop.file());
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (Exception e) {
            fail(Faults.of(e));
        } finally {
            removeExcessiveInProgressFiles(new ArrayDeque<>(exchanges.values()), 0);
        }
        return taken;
    }

    private List<Drop> wholeFiles(Set<Path> listed) throws InterruptedException {
        leftAlone.entrySet().removeIf(entry -> !entry.getValue().isCurrent(entry.getKey()));
        List<Path> files =
                listed.stream().filter(file -> !leftAlone.containsKey(file)).toList();
        List<String> companions = routes.route(getRouteId()).steps().stream()
                .flatMap(step ->
                        step instanceof Checksum checksum ? checksum.companionSuffix().stream() : Stream.empty())
                .toList();
        List<Drop> drops = arrivals.whole(files, companions, ownOrder != null, order().listener());
        if (!folder.hasOwnOrder()) {
            drops.sort(Drop.OLDEST_FIRST);
        }
        return drops;
    }

    private boolean mayGoOn() {
        return isRunAllowed()
                && !isSuspendingOrSuspended()
                && !Thread.currentThread().isInterrupted();
    }

    /** Returns whether Camel has recorded the file as consumed. */
    private boolean take(Drop drop, Exchange exchange) throws Exception {
        GenericFile<File> file = fileOf(exchange);
        if (!drop.isUnchanged() || !processStrategy.begin(operations, folder, exchange, file)) {
            processStrategy.abort(operations, folder, exchange, file);
            return false;
        }
        updateFileHeaders(file, exchange.getMessage());
        operations.retrieveFile(file.getAbsoluteFilePath(), exchange, file.getFileLength());
        // The route may change the exchange at will; Camel's own options are evaluated on it as it came.
        Exchange arrived = exchange.copy();
        Ticket.Verdict verdict = Ticket.send(getProcessor(), exchange, order());
        Fault fault = verdict.fault();
        boolean isDone = verdict.isLoaded()
                || (fault == null
                        && (!routes.route(getRouteId()).delivers()
                                || exchange.getProperty(ExchangePropertyKey.DUPLICATE_MESSAGE, false, Boolean.class)));
        boolean mayMove = !order().request().isTrial() && drop.isUnchanged();
        if (isDone || fault instanceof DeliveryFault || fault == null) {
            backoff.reset();
            leftAlone.put(drop.file(), drop.state());
        } else {
            backoff.begin();
        }
        if (mayMove && isDone) {
            finish(drop, arrived);
            return true;
        }
        if (mayMove && fault instanceof DeliveryFault && !folder.isNoop()) {
            setAside(drop, arrived, fault);
        } else if (fault == null && !isDone) {
            order().listener().notice(file.getFileName() + " did not reach etl:read, so it stays where it is");
        }
        processStrategy.abort(operations, folder, arrived, file);
        return false;
    }

    private void finish(Drop drop, Exchange exchange) throws Exception {
        GenericFile<File> file = fileOf(exchange);
        if (folder.hasOwnEnding()) {
            new GenericFileOnCompletion<>(folder, operations, processStrategy, file, file.getAbsoluteFilePath())
                    .onComplete(exchange);
            for (Exchange companion : companionsOf(drop)) {
                processStrategy.commit(operations, folder, companion, fileOf(companion));
            }
        } else {
            archive.done(drop);
            new GenericFileOnCompletion<>(
                            folder, operations, new Unlock(processStrategy), file, file.getAbsoluteFilePath())
                    .onComplete(exchange);
        }
    }

    private void setAside(Drop drop, Exchange exchange, Fault fault) throws Exception {
        if (folder.getMoveFailed() == null) {
            archive.failed(drop, routes.project().redact(fault.getMessage()));
            return;
        }
        processStrategy.rollback(operations, folder, exchange, fileOf(exchange));
        for (Exchange companion : companionsOf(drop)) {
            processStrategy.rollback(operations, folder, companion, fileOf(companion));
        }
    }

    private List<Exchange> companionsOf(Drop drop) {
        List<Exchange> exchanges = new ArrayList<>();
        for (Path companion : drop.companions()) {
            GenericFile<File> file = asGenericFile(folder.getFile().getPath(), companion.toFile(), null, false);
            Exchange exchange = folder.createExchange(file);
            folder.configureMessage(file, exchange.getMessage());
            exchanges.add(exchange);
        }
        return exchanges;
    }

    private void fail(Fault fault) {
        leftAlone.clear();
        backoff.begin();
        order().listener().failed(fault);
    }

    private Run order() {
        return ownOrder != null ? ownOrder : Run.logged(getRouteId(), routes.project());
    }

    @SuppressWarnings("unchecked") // Camel keeps the file in an untyped property.
    private static GenericFile<File> fileOf(Exchange exchange) {
        return exchange.getProperty(ExchangePropertyKey.FILE_EXCHANGE_FILE, GenericFile.class);
    }

    /** Commits a file that has been moved already: only its read lock is left to release. */
    private static final class Unlock
            extends org.apache.camel.component.file.strategy.GenericFileNoOpProcessStrategy<File> {
        private final GenericFileProcessStrategy<File> stock;

        Unlock(GenericFileProcessStrategy<File> stock) {
            this.stock = stock;
        }

        @Override
        public void commit(
                GenericFileOperations<File> operations,
                GenericFileEndpoint<File> endpoint,
                Exchange exchange,
                GenericFile<File> file)
                throws Exception {
            stock.abort(operations, endpoint, exchange, file);
        }
    }
}
