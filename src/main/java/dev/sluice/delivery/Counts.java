package dev.sluice.delivery;

/** Where a delivery's records ended. In a delivery that loaded, the last four add up to the first. */
public record Counts(long read, long loaded, long rejected, long duplicates, long filtered) {
    public static final Counts NONE = new Counts(0, 0, 0, 0, 0);

    public Counts plus(Counts other) {
        return new Counts(
                read + other.read,
                loaded + other.loaded,
                rejected + other.rejected,
                duplicates + other.duplicates,
                filtered + other.filtered);
    }

    /** What is left of them after a rollback. */
    Counts rolledBack() {
        return new Counts(read, 0, rejected, duplicates, filtered);
    }
}
