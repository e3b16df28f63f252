package dev.sluice.cli;

import static java.util.Objects.requireNonNull;

import io.quarkus.runtime.ShutdownEvent;
import jakarta.enterprise.context.ApplicationScoped;
import jakarta.enterprise.event.Observes;
import java.util.concurrent.atomic.AtomicReference;

/** Lets the command end its work when a signal stops Quarkus, before Camel is taken from under it. */
@ApplicationScoped
class StopSignal {
    private static final AtomicReference<Runnable> ACTION = new AtomicReference<>(() -> {});

    static void onStop(Runnable action) {
        ACTION.set(action);
    }

    void stop(@Observes ShutdownEvent event) {
        requireNonNull(ACTION.get()).run();
    }
}
