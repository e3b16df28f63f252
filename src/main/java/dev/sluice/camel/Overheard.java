package dev.sluice.camel;

import dev.sluice.delivery.RunSummary;
import dev.sluice.delivery.Witnesses;
import dev.sluice.fault.Fault;
import dev.sluice.project.Project;

/** Tells the project's witnesses of the failures outside deliveries, which only a run's listener would hear of. */
record Overheard(String route, Project project, RunListener listener) implements RunListener {
    static Run run(Run run, Project project) {
        return run.request().isTrial()
                ? run
                : new Run(run.request(), new Overheard(run.request().route(), project, run.listener()));
    }

    @Override
    public void delivered(RunSummary summary) {
        listener.delivered(summary);
    }

    @Override
    public void failed(Fault fault) {
        listener.failed(fault);
        Witnesses.of(project).failed(route, fault);
    }

    @Override
    public void notice(String message) {
        listener.notice(message);
    }
}
