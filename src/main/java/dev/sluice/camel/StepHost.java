package dev.sluice.camel;

import dev.sluice.delivery.RunRequest;
import dev.sluice.delivery.RunSummary;
import dev.sluice.fault.Fault;
import dev.sluice.workflow.StepResult;
import dev.sluice.workflow.WorkflowHost;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.function.Function;

/**
 * Runs the steps of a workflow as {@code sluice run} would run their routes.
 *
 * @param listeners gives who hears of a route or a workflow, by its name
 * @param turn held while a step runs, so that a reload does not take its route away
 */
record StepHost(Routes routes, String workflow, Function<String, RunListener> listeners, Lock turn)
        implements WorkflowHost {

    @Override
    public StepResult run(RunRequest request, List<Path> files) {
        Collector collector = new Collector(listeners.apply(request.route()));
        turn.lock();
        try {
            Run run = new Run(request, collector);
            if (files.isEmpty()) {
                routes.run(run, null);
            }
            for (Iterator<Path> next = files.iterator(); next.hasNext() && collector.faults.isEmpty(); ) {
                routes.run(run, next.next());
            }
        } catch (RuntimeException e) {
            collector.failed(Faults.of(e));
        } finally {
            turn.unlock();
        }
        return new StepResult(List.copyOf(collector.deliveries), List.copyOf(collector.faults));
    }

    @Override
    public boolean areWhole(List<Path> files) throws InterruptedException {
        Arrivals arrivals =
                new Arrivals(new LocalShelf(), routes.project().settings().get(Arrivals.QUIET_PERIOD));
        return arrivals.whole(files, List.of(), true, reason -> {}).size() == files.size();
    }

    @Override
    public void failed(StepResult result) {
        List<Fault> untold = new ArrayList<>(result.faults());
        for (RunSummary delivery : result.deliveries()) {
            if (untold.remove(delivery.fault())) {
                listeners.apply(delivery.route()).delivered(delivery);
            }
        }
        untold.forEach(listeners.apply(workflow)::failed);
    }

    @Override
    public void notice(String message) {
        listeners.apply(workflow).notice(message);
    }

    private static final class Collector implements RunListener {
        private final RunListener listener;
        private final List<RunSummary> deliveries = new ArrayList<>();
        private final List<Fault> faults = new ArrayList<>();

        Collector(RunListener listener) {
            this.listener = listener;
        }

        @Override
        public synchronized void delivered(RunSummary summary) {
            deliveries.add(summary);
            Optional.ofNullable(summary.fault()).ifPresentOrElse(faults::add, () -> listener.delivered(summary));
        }

        @Override
        public synchronized void failed(Fault fault) {
            faults.add(fault);
        }

        @Override
        public void notice(String message) {
            listener.notice(message);
        }
    }
}
