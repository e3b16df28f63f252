package dev.sluice.workflow;

import dev.sluice.fault.Fault;
import dev.sluice.fault.Outage;
import dev.sluice.project.Project;
import dev.sluice.workflow.WorkflowRun.Status;
import java.time.Clock;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** One run through a workflow's steps. Each begins once those before it are done. */
final class Execution {
    private final Order order;
    private final WorkflowHost host;
    private final Journal journal;
    private final Waiting waiting;
    private final Semaphore slots;
    private final Set<String> done;
    private final Set<String> begun;
    private final Set<String> owing;
    private final Map<String, StepResult> failures = new TreeMap<>();

    /** @param fault names the steps that failed, and is of the first one's kind */
    record Ending(Status status, @Nullable Fault fault) {}

    Execution(Project project, Clock clock, Start start, WorkflowHost host, Journal journal) {
        this.order = start.order();
        this.host = host;
        this.journal = journal;
        this.waiting = new Waiting(project, clock, order, journal, host);
        this.slots = new Semaphore(order.workflow().parallelSteps(), true);
        this.done = new HashSet<>(start.done());
        this.owing = start.owing();
        this.begun = new HashSet<>(start.done());
    }

    Ending perform() {
        try (Crew<StepWork.Ended> crew = new Crew<>()) {
            if (done.isEmpty()) {
                waiting.pass(order.workflow().gate(), this::tell);
            }
            startReady(crew);
            while (crew.busy() > 0) {
                note(crew.next());
                startReady(crew);
            }
            return failures.isEmpty() ? new Ending(Status.OK, null) : failure();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return new Ending(Status.STOPPED, new Outage(order.title() + " was stopped"));
        } catch (Fault fault) {
            return ending(Status.FAILED, fault.reworded(order.title() + " failed: " + fault.getMessage()));
        }
    }

    private void startReady(Crew<StepWork.Ended> crew) {
        for (WorkflowStep step : order.workflow().steps()) {
            if (done.containsAll(step.after()) && begun.add(step.route())) {
                crew.start(
                        new StepWork(step, owing.contains(step.route()), order, host, journal, waiting, slots)
                                ::perform);
            }
        }
    }

    private void note(StepWork.Ended step) {
        if (step.result().status() == Status.OK) {
            done.add(step.route());
        } else {
            failures.put(step.route(), step.result());
            host.failed(step.result());
        }
    }

    private Ending failure() {
        StepResult all = new StepResult(
                List.of(),
                failures.values().stream()
                        .flatMap(result -> result.faults().stream())
                        .toList());
        String steps = failures.entrySet().stream()
                .map(step -> "%s (%s)".formatted(step.getKey(), step.getValue().message()))
                .collect(Collectors.joining(", and the step "));
        String verb = all.status() == Status.BLOCKED ? "is blocked" : "failed";
        return ending(
                all.status(),
                all.faults().get(0).reworded("%s %s at the step %s".formatted(order.title(), verb, steps)));
    }

    private Ending ending(Status status, Fault fault) {
        return new Ending(journal.isHeld() ? status : Status.STOPPED, fault);
    }

    private void tell(String reason) {
        host.notice(order.title() + " " + reason);
        order.workflow().steps().stream()
                .filter(step -> step.after().isEmpty())
                .forEach(step -> journal.waiting(step.route(), reason));
    }
}
