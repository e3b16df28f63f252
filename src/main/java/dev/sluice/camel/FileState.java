package dev.sluice.camel;

import dev.sluice.fault.Outage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.FileTime;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What changes when a file is written to or replaced. */
record FileState(long size, FileTime modified, @Nullable Object identity) {
    /** Empty when the file is gone. */
    static Optional<FileState> of(Path file) {
        try {
            BasicFileAttributes now = Files.readAttributes(file, BasicFileAttributes.class);
            return Optional.of(new FileState(now.size(), now.lastModifiedTime(), now.fileKey()));
        } catch (NoSuchFileException gone) {
            return Optional.empty();
        } catch (IOException e) {
            throw new Outage("cannot look at " + file + ": " + e, e);
        }
    }

    boolean isCurrent(Path file) {
        return of(file).filter(this::equals).isPresent();
    }
}
