package dev.sluice.camel;

import dev.sluice.fault.Outage;
import dev.sluice.option.Option;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Deque;
import java.util.Queue;
import java.util.concurrent.locks.Lock;
import java.util.function.Supplier;
import org.apache.camel.Exchange;
import org.apache.camel.Processor;
import org.apache.camel.component.file.GenericFile;
import org.apache.camel.component.file.GenericFileEndpoint;
import org.apache.camel.component.file.GenericFileOperationFailedException;
import org.apache.camel.component.file.GenericFileOperations;
import org.apache.camel.component.file.GenericFileProcessStrategy;
import org.apache.camel.component.file.remote.SftpConsumer;
import org.apache.camel.component.file.remote.SftpEndpoint;
import org.apache.camel.component.file.remote.SftpRemoteFile;
import org.apache.commons.io.file.PathUtils;

/** Camel's listing of a server's folder, for an {@link Intake}. A file is read from a temporary copy. */
final class SftpDropConsumer extends SftpConsumer implements DropSite<SftpRemoteFile> {
    static final Option<Duration> QUIET_PERIOD = Option.duration(
                    "sluice.sftp.quiet-period",
                    "How long a file on an SFTP server must stay unchanged before it is read.")
            .orElse("10s");

    private final SftpShelf shelf;
    private final Lock turn;
    private final Intake<SftpRemoteFile> intake;

    SftpDropConsumer(
            SftpEndpoint endpoint,
            Processor processor,
            SftpShelf shelf,
            GenericFileProcessStrategy<SftpRemoteFile> stock,
            Routes routes,
            Lock turn) {
        super(endpoint, processor, shelf, stock);
        this.shelf = shelf;
        this.turn = turn;
        this.intake = new Intake<>(this, routes, shelf, QUIET_PERIOD);
    }

    void drain(Run run) throws Exception {
        intake.drain(this, run, this::poll);
    }

    @Override
    protected int poll() throws Exception {
        return intake.poll(turn, () -> {
            try {
                return super.poll();
            } catch (GenericFileOperationFailedException e) {
                Outage outage = shelf.explain(e);
                forceDisconnect();
                throw outage;
            } finally {
                if (getEndpoint().isDisconnect()) {
                    disconnect();
                }
            }
        });
    }

    @Override
    public Closeable fetch(Drop drop, Exchange exchange) throws IOException {
        Path copies = Files.createTempDirectory("sluice-sftp");
        Closeable removal = () -> PathUtils.deleteDirectory(copies);
        try {
            for (Path companion : drop.companions()) {
                shelf.download(companion, copies);
            }
            exchange.getMessage().setBody(shelf.download(drop.file(), copies).toFile());
            return removal;
        } catch (IOException | RuntimeException e) {
            removal.close();
            throw e;
        }
    }

    @Override
    public GenericFile<SftpRemoteFile> describe(Path file) {
        GenericFile<SftpRemoteFile> described = shelf.newGenericFile();
        described.setEndpointPath(folder().toString());
        described.setAbsolute(file.isAbsolute());
        described.setAbsoluteFilePath(file.toString());
        described.setRelativeFilePath(folder().relativize(file).toString());
        described.setFileName(described.getRelativeFilePath());
        described.setFileNameOnly(String.valueOf(file.getFileName()));
        return described;
    }

    @Override
    public Path folder() {
        return Path.of(endpoint.getConfiguration().getDirectory());
    }

    @Override
    public GenericFileEndpoint<SftpRemoteFile> endpoint() {
        return endpoint;
    }

    @Override
    public GenericFileOperations<SftpRemoteFile> operations() {
        return operations;
    }

    @Override
    public GenericFileProcessStrategy<SftpRemoteFile> strategy() {
        return processStrategy;
    }

    @Override
    public Shelf shelf() {
        return shelf;
    }

    @Override
    public boolean isActive() {
        return isRunAllowed() && !isSuspendingOrSuspended();
    }

    @Override
    public void putBack(Deque<Exchange> exchanges) {
        removeExcessiveInProgressFiles(exchanges, 0);
    }

    @Override
    public int processBatch(Queue<Object> listed) {
        return intake.take(listed);
    }

    @Override
    protected boolean isMatchedHiddenFile(
            Supplier<GenericFile<SftpRemoteFile>> file, String name, boolean isDirectory) {
        return intake.mayHoldData(name, isDirectory) && super.isMatchedHiddenFile(file, name, isDirectory);
    }
}
