package dev.sluice.workflow;

import dev.sluice.delivery.RunRequest;
import dev.sluice.fault.Fault;
import dev.sluice.fault.Outage;
import dev.sluice.project.Project;
import dev.sluice.workflow.Execution.Ending;
import dev.sluice.workflow.WorkflowRun.Cause;
import dev.sluice.workflow.WorkflowRun.Status;
import java.time.Clock;
import java.time.LocalDate;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;

/** Runs the workflows of one process, and never two runs of one date at once. */
public final class Conductor {
    private final Project project;
    private final Clock clock;
    private final Set<String> running = ConcurrentHashMap.newKeySet();

    public Conductor(Project project, Clock clock) {
        this.project = project;
        this.clock = clock;
    }

    /**
     * Runs the dates in order, as many at once as the workflow allows, and begins none after a failure. With no date
     * it runs yesterday, and the steps move their watermarks. The host hears of every failure.
     */
    public void run(WorkflowFile workflow, List<LocalDate> dates, RunRequest request, Cause cause, WorkflowHost host) {
        if (dates.isEmpty()) {
            run(new Order(workflow, request.implying(Schedule.dateAt(clock.instant(), project.zone())), cause), host);
            return;
        }
        TreeSet<LocalDate> left = new TreeSet<>(dates);
        Iterator<LocalDate> next = dates.iterator();
        boolean hasFailed = false;
        try (Crew<Map.Entry<LocalDate, Status>> crew = new Crew<>()) {
            do {
                while (!hasFailed && next.hasNext() && crew.busy() < workflow.parallelDates()) {
                    LocalDate date = next.next();
                    crew.start(() -> Map.entry(date, run(new Order(workflow, request.dated(date), cause), host)));
                }
                Map.Entry<LocalDate, Status> ended = crew.next();
                if (ended.getValue() == Status.OK) {
                    left.remove(ended.getKey());
                } else {
                    hasFailed = true;
                }
            } while (crew.busy() > 0 || (!hasFailed && next.hasNext()));
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            host.failed(StepResult.of(new Outage(workflow.name() + " was stopped")));
        }
        if (dates.size() > 1 && !left.isEmpty()) {
            host.notice("stopped at %1$s; go on with --from %1$s".formatted(left.first()));
        }
    }

    /** Stopped, if the run could not begin or its end could not be logged. */
    Status run(Order order, WorkflowHost host) {
        try {
            Ending ending = order.request().isTrial()
                    ? new Execution(project, clock, Start.afresh(order), host, Journal.NONE).perform()
                    : runAlone(order, host);
            Fault fault = ending.fault();
            if (fault != null) {
                String advice = order.request().isTrial() ? "" : order.advice();
                host.failed(StepResult.of(fault.reworded(fault.getMessage() + advice)));
            }
            return ending.status();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            host.failed(StepResult.of(new Outage(order.title() + " was stopped")));
        } catch (Fault fault) {
            host.failed(StepResult.of(fault));
        }
        return Status.STOPPED;
    }

    /** Whether no process is running the date. That may take a while to tell. */
    boolean isFree(Order order) {
        try {
            return !running.contains(order.title()) && !Claim.isHeldElsewhere(project, order);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }

    private Notices notices(Order order) {
        return new Notices(project, order.workflow(), order.date());
    }

    private Ending runAlone(Order order, WorkflowHost host) throws InterruptedException {
        if (!running.add(order.title())) {
            throw Claim.busy(order);
        }
        try (Claim claim = Claim.take(project, clock, order).orElse(null)) {
            if (claim == null) {
                host.notice(order.title() + " is done and is not repeatable; --force runs it again");
                return new Ending(Status.OK, null);
            }
            notices(order).began(claim.start());
            Ending ending = new Execution(project, clock, claim.start(), host, claim).perform();
            Fault fault = ending.fault();
            claim.end(ending.status(), fault == null ? null : fault.getMessage());
            notices(order).ended(ending, order.advice());
            return ending;
        } finally {
            running.remove(order.title());
        }
    }
}
