package dev.sluice.console;

/** A request that is well formed, and is answered with an HTTP status of its own. */
final class Declined extends RuntimeException {
    private static final long serialVersionUID = 1;

    final int status;

    Declined(int status, String reason) {
        super(reason);
        this.status = status;
    }
}
