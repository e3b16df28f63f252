package dev.sluice.camel;

import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.component.file.FileConsumer;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.component.file.GenericFileOnCompletion;
import org.apache.camel.component.file.GenericFileOperations;
import org.apache.camel.component.file.GenericFileProcessStrategy;
import org.apache.camel.component.file.strategy.GenericFileNoOpProcessStrategy;

/** Puts a dropped file and its companions away: in the archive, or as Camel's own options say. */
final class Disposal {
    private final DropEndpoint folder;
    private final GenericFileOperations<File> operations;
    private final GenericFileProcessStrategy<File> stock;
    private final Archive archive;

    Disposal(DropEndpoint folder, GenericFileOperations<File> operations, GenericFileProcessStrategy<File> stock) {
        this.folder = folder;
        this.operations = operations;
        this.stock = stock;
        this.archive = new Archive(folder.getFile().toPath());
    }

    @SuppressWarnings("unchecked") // Camel keeps the file in an untyped property.
    static GenericFile<File> fileOf(Exchange exchange) {
        return exchange.getProperty(ExchangePropertyKey.FILE_EXCHANGE_FILE, GenericFile.class);
    }

    /** For a file that is loaded. */
    void finish(Drop drop, Exchange exchange) throws Exception {
        if (folder.hasOwnEnding()) {
            complete(exchange, stock);
            for (Exchange companion : companionsOf(drop)) {
                stock.commit(operations, folder, companion, fileOf(companion));
            }
        } else {
            archive.done(drop);
            complete(exchange, new GenericFileNoOpProcessStrategy<>());
            leave(exchange);
        }
    }

    /** For a file that can never load as it is. */
    void setAside(Drop drop, Exchange exchange, String reason) throws Exception {
        if (folder.getMoveFailed() != null) {
            stock.rollback(operations, folder, exchange, fileOf(exchange));
            for (Exchange companion : companionsOf(drop)) {
                stock.rollback(operations, folder, companion, fileOf(companion));
            }
        } else {
            if (!folder.isNoop()) {
                archive.failed(drop, reason);
            }
            leave(exchange);
        }
    }

    /** Moves nothing, and releases the read lock if the route asked for one. */
    void leave(Exchange exchange) throws Exception {
        stock.abort(operations, folder, exchange, fileOf(exchange));
    }

    /** Camel's own bookkeeping: idempotent keys and done files. */
    private void complete(Exchange exchange, GenericFileProcessStrategy<File> strategy) {
        GenericFile<File> file = fileOf(exchange);
        new GenericFileOnCompletion<>(folder, operations, strategy, file, file.getAbsoluteFilePath())
                .onComplete(exchange);
    }

    private List<Exchange> companionsOf(Drop drop) {
        List<Exchange> exchanges = new ArrayList<>();
        for (Path companion : drop.companions()) {
            GenericFile<File> file =
                    FileConsumer.asGenericFile(folder.getFile().getPath(), companion.toFile(), null, false);
            Exchange exchange = folder.createExchange(file);
            folder.configureMessage(file, exchange.getMessage());
            exchanges.add(exchange);
        }
        return exchanges;
    }
}
