package dev.sluice.cli;

import java.nio.file.Path;

/** A command whose options picocli has filled in. */
interface Subcommand {
    /** Returns the exit code, or throws a fault. */
    int execute(Invocation invocation, Path projectFolder);
}
