package dev.sluice.project;

import dev.sluice.table.TableFiles;
import java.nio.file.Path;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** A folder with {@code application.properties} and {@code routes}. Each part is opened when it is first needed. */
public final class Project implements AutoCloseable {
    private final Path folder;
    private final Settings settings;

    public Project(Path folder) {
        this.folder = folder.toAbsolutePath().normalize();
        this.settings = new Settings(this.folder);
    }

    public Path folder() {
        return folder;
    }

    public Settings settings() {
        return settings;
    }

    public ZoneId zone() {
        return ZoneOffset.UTC;
    }

    public TableFiles tables() {
        return TableFiles.read(folder, zone());
    }

    @Override
    public void close() {}
}
