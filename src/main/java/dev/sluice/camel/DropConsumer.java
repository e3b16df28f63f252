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
import org.apache.camel.component.file.GenericFileOperations;
import org.apache.camel.component.file.GenericFileProcessStrategy;
import org.jspecify.annotations.Nullable;

/** Takes the whole files of a folder one by one, oldest first, and moves each only as its ticket's verdict says. */
final class DropConsumer extends FileConsumer {
    private final DropEndpoint folder;
    private final Routes routes;
    private final Disposal disposal;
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
        this.disposal = new Disposal(folder, operations, stock);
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
        listed.forEach(exchange ->
                exchanges.put(Disposal.fileOf((Exchange) exchange).getFile().toPath(), (Exchange) exchange));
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
                && order().request().fence().isHeld()
                && !isSuspendingOrSuspended()
                && !Thread.currentThread().isInterrupted();
    }

    /** Returns whether Camel has recorded the file as consumed. */
    private boolean take(Drop drop, Exchange exchange) throws Exception {
        GenericFile<File> file = Disposal.fileOf(exchange);
        if (!drop.isUnchanged() || !processStrategy.begin(operations, folder, exchange, file)) {
            disposal.leave(exchange);
            return false;
        }
        updateFileHeaders(file, exchange.getMessage());
        operations.retrieveFile(file.getAbsoluteFilePath(), exchange, file.getFileLength());
        // The route may change the exchange at will; Camel's own options are evaluated on it as it came.
        Exchange arrived = exchange.copy();
        Ticket.Verdict verdict = Ticket.send(getProcessor(), exchange, order(), delivers());
        Fault fault = verdict.fault();
        boolean isDone = verdict.isLoaded() || (fault == null && needsNoLoad(exchange));
        if (!isDone && fault != null && !(fault instanceof DeliveryFault)) {
            disposal.leave(arrived);
            backoff.begin();
            return false;
        }
        if (!isDone && fault == null) {
            order().listener().notice(file.getFileName() + " did not reach etl:read, so it stays where it is");
        }
        boolean mayMove = order().request().mayAcknowledge() && drop.isUnchanged();
        if (mayMove && isDone) {
            disposal.finish(drop, arrived);
        } else if (mayMove && fault != null) {
            disposal.setAside(drop, arrived, routes.project().redact(fault.getMessage()));
        } else {
            disposal.leave(arrived);
        }
        if (drop.isUnchanged() && order().request().fence().isHeld()) {
            leftAlone.put(drop.file(), drop.state());
        }
        backoff.reset();
        return mayMove && isDone;
    }

    /** A route of stock steps alone has nothing to load, and a stock idempotent consumer drops what was loaded. */
    private boolean needsNoLoad(Exchange exchange) {
        return !delivers() || exchange.getProperty(ExchangePropertyKey.DUPLICATE_MESSAGE, false, Boolean.class);
    }

    private boolean delivers() {
        return routes.route(getRouteId()).delivers();
    }

    private void fail(Fault fault) {
        backoff.begin();
        order().listener().failed(fault);
    }

    private Run order() {
        return ownOrder != null ? ownOrder : Run.logged(getRouteId(), routes.project());
    }
}
