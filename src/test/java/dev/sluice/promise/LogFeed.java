package dev.sluice.promise;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.sluice.testing.TestProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A log of JSON lines, which is rotated now and then. */
final class LogFeed extends Feed {
    private static final int WRITES_PER_FILE = 40;

    private final Path log;
    private int writes;

    LogFeed(TestProject project) {
        log = project.write("logs/app.log", "");
    }

    @Override
    List<Route> routes() {
        return List.of(new Route("tailed", "etl:tail:logs?include=app.log&batchTime=200ms", "read?format=json"));
    }

    @Override
    void put(Numbers numbers) throws IOException {
        if (++writes % WRITES_PER_FILE == 0) {
            Files.move(log, log.resolveSibling("app.log." + writes / WRITES_PER_FILE));
        }
        Files.writeString(log, numbers.joined(Numbers::json, "\n") + "\n", CREATE, APPEND);
    }
}
