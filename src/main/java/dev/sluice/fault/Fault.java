package dev.sluice.fault;

import org.jspecify.annotations.Nullable;

/** A failure whose message says all that the user needs, so it is shown without a stack trace. */
public abstract sealed class Fault extends RuntimeException permits Mistake, DeliveryFault, Outage {
    private static final long serialVersionUID = 1;

    Fault(String message, @Nullable Throwable cause) {
        super(message, cause);
    }

    /** The word under which the error log counts it. */
    public abstract String category();

    /** The same kind of fault in other words, without its cause. */
    public abstract Fault reworded(String message);

    @Override
    public String getMessage() {
        return String.valueOf(super.getMessage());
    }
}
