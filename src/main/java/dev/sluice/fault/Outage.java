package dev.sluice.fault;

/** The surroundings failed: a server is down, a disk is full, a permission is missing. Try again later. */
public final class Outage extends Fault {
    private static final long serialVersionUID = 1;

    public Outage(String message) {
        super(message, null);
    }

    public Outage(String message, Throwable cause) {
        super(message, cause);
    }

    @Override
    public String category() {
        return "outage";
    }

    @Override
    public Outage reworded(String message) {
        return new Outage(message);
    }
}
