package dev.sluice.camel;

import static java.util.Objects.requireNonNull;

import dev.sluice.fault.DeliveryFault;
import dev.sluice.fault.Fault;
import dev.sluice.fault.Mistake;
import dev.sluice.fault.Outage;
import dev.sluice.option.Option;
import dev.sluice.step.Checksum;
import dev.sluice.table.BoundedMatcher;
import dev.sluice.table.Cast.Invalid;
import java.io.Closeable;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.locks.Lock;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.component.file.GenericFileConsumer;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.jspecify.annotations.Nullable;

/** Takes the whole files of a folder one by one, oldest first, and moves each only as its ticket's verdict says. */
final class Intake<T> {
    private final DropSite<T> site;
    private final Routes routes;
    private final Disposal<T> disposal;
    private final Backoff backoff = new Backoff();

    /** Files that were dealt with but stay in the folder. */
    private final Map<Path, FileState> leftAlone = new HashMap<>();

    private final Arrivals arrivals;
    private @Nullable Run ownOrder;

    Intake(DropSite<T> site, Routes routes, Shelf shelf, Option<Duration> quietPeriod) {
        this.site = site;
        this.routes = routes;
        this.disposal = new Disposal<>(site);
        this.arrivals = new Arrivals(shelf, routes.project().settings().get(quietPeriod));
    }

    /** Sets what every endpoint needs whose files are taken in. */
    static void prepare(GenericFileEndpoint<?> endpoint) {
        if (endpoint.getPreMove() != null) {
            throw new Mistake("preMove would strand a file when its load is cut short; leave it out, since a file"
                    + " that is being loaded is never read twice");
        }
        // The intake remembers the files that stay, and unlike Camel it notices when one changes.
        if (endpoint.getIdempotent() == null) {
            endpoint.setIdempotent(false);
        }
        // The limit must apply after sorting.
        endpoint.setEagerMaxMessagesPerPoll(false);
    }

    boolean mayHoldData(String name, boolean isDirectory) {
        if (isDirectory ? Archive.isOwnFolder(name) : Arrivals.isNeverData(name)) {
            return false;
        }
        requireQuick("include", site.endpoint().getIncludePattern(), name);
        requireQuick("exclude", site.endpoint().getExcludePattern(), name);
        return true;
    }

    /** Camel is about to try the same expression, with no bound on its work. */
    private static void requireQuick(String option, @Nullable Pattern filter, String name) {
        Invalid invalid = filter == null ? null : new BoundedMatcher(option, filter).run(name, Matcher::matches);
        if (invalid != null && invalid.undecided()) {
            throw new Mistake("%s: the name %s %s".formatted(option, name, invalid.why()));
        }
    }

    /** Has a consumer that was made for this one run poll once. */
    void drain(GenericFileConsumer<T> consumer, Run run, Callable<Integer> poll) throws Exception {
        ownOrder = run;
        consumer.setRouteId(run.request().route());
        consumer.setStartScheduler(false);
        consumer.setMaxMessagesPerPoll(0);
        consumer.start();
        try {
            poll.call();
        } finally {
            consumer.stop();
        }
    }

    /**
     * Has Camel list the folder, unless a failure was too recent.
     *
     * @param turn held while files are taken, so that the service and a {@code run} beside it keep their order
     */
    int poll(Lock turn, Callable<Integer> listing) throws Exception {
        if (!backoff.isOver()) {
            return 0;
        }
        turn.lockInterruptibly();
        try {
            return listing.call();
        } catch (Outage | Mistake e) {
            fail(e);
            return 0;
        } finally {
            turn.unlock();
        }
    }

    /** Returns how many of the files it took. */
    int take(Queue<Object> listed) {
        Map<Path, Exchange> exchanges = new LinkedHashMap<>();
        listed.forEach(exchange ->
                exchanges.put(Path.of(site.fileOf((Exchange) exchange).getAbsoluteFilePath()), (Exchange) exchange));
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
            site.putBack(new ArrayDeque<>(exchanges.values()));
        }
        return taken;
    }

    private List<Drop> wholeFiles(Set<Path> listed) throws InterruptedException {
        leftAlone.entrySet().removeIf(entry -> !site.shelf().has(entry.getKey(), entry.getValue()));
        List<Path> files =
                listed.stream().filter(file -> !leftAlone.containsKey(file)).toList();
        List<String> companions = routes.route(site.getRouteId()).steps().stream()
                .flatMap(step ->
                        step instanceof Checksum checksum ? checksum.companionSuffix().stream() : Stream.empty())
                .toList();
        List<Drop> drops = arrivals.whole(files, companions, ownOrder != null, order().listener()::notice);
        if (!hasOwnOrder()) {
            drops.sort(Drop.OLDEST_FIRST);
        }
        return drops;
    }

    private boolean hasOwnOrder() {
        GenericFileEndpoint<T> folder = site.endpoint();
        return folder.getSorter() != null || folder.getSortBy() != null || folder.isShuffle() || folder.isPreSort();
    }

    private boolean mayGoOn() {
        return site.isActive()
                && order().request().fence().isHeld()
                && !Thread.currentThread().isInterrupted();
    }

    /** Returns whether Camel has recorded the file as consumed. */
    private boolean take(Drop drop, Exchange exchange) throws Exception {
        GenericFile<T> file = site.fileOf(exchange);
        if (!drop.isUnchanged() || !site.strategy().begin(site.operations(), site.endpoint(), exchange, file)) {
            disposal.leave(exchange);
            return false;
        }
        try (Closeable fetched = site.fetch(drop, exchange)) {
            if (drop.isUnchanged()) {
                return deliver(drop, exchange);
            }
            order().listener().notice(drop.file().getFileName() + " is still being written, so it waits");
            disposal.leave(exchange);
            return false;
        }
    }

    private boolean deliver(Drop drop, Exchange exchange) throws Exception {
        // The route may change the exchange at will; Camel's own options are evaluated on it as it came.
        Exchange arrived = exchange.copy();
        Ticket.Verdict verdict = Ticket.send(site.getProcessor(), exchange, order(), delivers());
        Fault fault = verdict.fault();
        boolean isDone = verdict.isLoaded() || (fault == null && needsNoLoad(exchange));
        if (!isDone && fault != null && !(fault instanceof DeliveryFault)) {
            disposal.leave(arrived);
            backoff.begin();
            return false;
        }
        if (!isDone && fault == null) {
            order().listener().notice(drop.file().getFileName() + " did not reach etl:read, so it stays where it is");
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
        return routes.route(site.getRouteId()).delivers();
    }

    private void fail(Fault fault) {
        backoff.begin();
        order().listener().failed(fault);
    }

    private Run order() {
        return ownOrder != null ? ownOrder : Run.logged(site.getRouteId(), routes.project());
    }
}
