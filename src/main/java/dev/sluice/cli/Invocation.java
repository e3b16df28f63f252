package dev.sluice.cli;

import dev.sluice.camel.Routes;
import dev.sluice.fault.Mistake;
import dev.sluice.project.Project;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One command line, and all that it may use.
 *
 * @param folder where paths on the command line start
 * @param service the service in which it runs, when another process has handed it over
 */
public record Invocation(
        List<String> arguments,
        Path folder,
        Terminal terminal,
        CamelHost camel,
        @Nullable Service service) {
    /** A running {@code sluice serve}. */
    public record Service(Project project, Routes routes) {}

    Path resolve(Path path) {
        return folder.resolve(path).toAbsolutePath().normalize();
    }

    Path existingFile(Path path) {
        Path file = resolve(path);
        if (!Files.isRegularFile(file)) {
            throw new Mistake(Files.exists(file) ? path + " is not a regular file" : "there is no file " + file);
        }
        return file;
    }
}
