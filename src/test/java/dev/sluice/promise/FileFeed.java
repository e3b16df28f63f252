package dev.sluice.promise;

import dev.sluice.testing.TestProject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Drops the same CSV file for each of its routes, which load one table. */
final class FileFeed extends Feed {
    static final int POLL_MILLIS = 200;

    private final TestProject project;
    private final List<Route> routes;

    FileFeed(TestProject project, String table, Route.Load load, String... ids) {
        this.project = project;
        this.routes = Arrays.stream(ids)
                .map(id -> new Route(id, "file:inbox/" + id + "?delay=" + POLL_MILLIS, "read", table, load))
                .toList();
    }

    @Override
    List<Route> routes() {
        return routes;
    }

    @Override
    void put(Numbers numbers) throws IOException {
        String name = numbers.first() + ".csv";
        String text = "id,bucket,qty\n" + numbers.joined(Numbers::csv, "\n") + "\n";
        for (Route route : routes) {
            Path part = project.write("inbox/" + route.id() + "/" + name + ".part", text);
            Files.move(part, part.resolveSibling(name));
        }
    }

    @Override
    boolean isBehind() {
        return routes.stream()
                .map(route -> project.folder().resolve("inbox/" + route.id()).toFile())
                .map(inbox -> inbox.list((folder, name) -> name.endsWith(".csv")))
                .anyMatch(waiting -> waiting != null && waiting.length > 0);
    }
}
