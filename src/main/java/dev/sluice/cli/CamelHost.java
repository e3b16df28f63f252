package dev.sluice.cli;

import dev.sluice.project.Project;
import java.util.function.ToIntFunction;
import org.apache.camel.CamelContext;

/** Where a command gets Camel. */
@FunctionalInterface
public interface CamelHost {
    /**
     * Does the work on this thread with a started context that has no routes, and returns its exit code. A request to
     * stop comes as an interrupt.
     *
     * @param isService whether ports may be opened
     */
    int run(Project project, boolean isService, ToIntFunction<CamelContext> work);
}
