package dev.sluice.fault;

import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The project or the command line is wrong. The input is not to blame, so it stays where it is. */
public final class Mistake extends Fault {
    private static final long serialVersionUID = 1;

    private final boolean located;

    public Mistake(String message) {
        this(message, null, false);
    }

    public Mistake(String message, Throwable cause) {
        this(message, cause, false);
    }

    private Mistake(String message, @Nullable Throwable cause, boolean located) {
        super(message, cause);
        this.located = located;
    }

    /** Several as one, a line each. */
    public static Mistake all(List<Mistake> mistakes) {
        String lines = mistakes.stream().map(Mistake::getMessage).distinct().collect(Collectors.joining("\n"));
        return new Mistake(lines, null, true);
    }

    /** Names the place, such as {@code routes/orders.camel.yaml:7}, unless a nearer one is named already. */
    public Mistake at(String place) {
        return located ? this : new Mistake(place + ": " + getMessage(), getCause(), true);
    }

    @Override
    public String category() {
        return "project";
    }

    @Override
    public Mistake reworded(String message) {
        return new Mistake(message, null, located);
    }
}
