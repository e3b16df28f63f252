package dev.sluice.camel;

import dev.sluice.delivery.RunRequest;
import dev.sluice.project.Project;

/** What a route is asked to do, and who hears of the outcome. */
public record Run(RunRequest request, RunListener listener) {
    /** The standing order of a route in the service. */
    static Run logged(String route, Project project) {
        return new Run(
                RunRequest.of(route).under(Ownership.fenceOf(route, project)), new LoggingListener(route, project));
    }
}
