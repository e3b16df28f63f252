package dev.sluice.workflow;

import dev.sluice.delivery.RunRequest;

/** Runs a workflow's routes, and tells whoever asked for the run. Several threads call it at once. */
public interface WorkflowHost {
    /** Runs the route on this thread. It tells of what loaded, but not of what failed, which may be tried again. */
    StepResult run(RunRequest request);

    /** Tells of a failure that stands. */
    void failed(StepResult result);

    void notice(String message);
}
