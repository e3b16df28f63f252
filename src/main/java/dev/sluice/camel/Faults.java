package dev.sluice.camel;

import dev.sluice.fault.Fault;
import dev.sluice.fault.Mistake;
import dev.sluice.fault.Outage;
import java.util.Objects;
import org.apache.commons.lang3.exception.ExceptionUtils;

/** Finds the reason inside Camel's layers of exceptions. */
final class Faults {
    private Faults() {}

    /** What a stock step throws says nothing against the input, so it counts as an outage and the input stays. */
    static Fault of(Throwable thrown) {
        Fault fault = ExceptionUtils.throwableOfType(thrown, Fault.class);
        return fault != null ? fault : new Outage(ExceptionUtils.getRootCauseMessage(thrown), thrown);
    }

    /** For what goes wrong while a route is built. */
    static Mistake mistake(Throwable thrown) {
        Mistake mistake = ExceptionUtils.throwableOfType(thrown, Mistake.class);
        if (mistake != null) {
            return mistake;
        }
        Throwable root = ExceptionUtils.getRootCause(thrown);
        String message = Objects.requireNonNullElse(root.getMessage(), root.toString());
        return new Mistake(message.lines().findFirst().orElse(message), thrown);
    }
}
