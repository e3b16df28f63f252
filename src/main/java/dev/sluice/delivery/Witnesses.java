package dev.sluice.delivery;

import dev.sluice.fault.Fault;
import dev.sluice.project.Project;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** Those who hear of a project's deliveries. */
public final class Witnesses {
    private final List<Witness> all = new CopyOnWriteArrayList<>();

    private Witnesses() {}

    public static Witnesses of(Project project) {
        return project.shared(Witnesses.class, Witnesses::new);
    }

    public void add(Witness witness) {
        all.add(witness);
    }

    public void remove(Witness witness) {
        all.remove(witness);
    }

    /** Not for a trial, nor while the thread has a transaction open. */
    public void failed(String route, Fault fault) {
        all.forEach(witness -> witness.failed(route, fault));
    }

    public void recovered(String route) {
        all.forEach(witness -> witness.recovered(route));
    }

    List<Witness> hearing(RunRequest request) {
        return request.isTrial() ? List.of() : List.copyOf(all);
    }
}
