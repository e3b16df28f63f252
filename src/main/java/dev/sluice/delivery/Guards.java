package dev.sluice.delivery;

import dev.sluice.fault.DeliveryFault;
import dev.sluice.table.Check;
import dev.sluice.table.Check.Measure;
import java.util.Locale;

/** What holds for a table whose file declares no check of the same measure. */
final class Guards {
    private static final int WARN_ABOVE_PERCENT = 1;

    private Guards() {}

    /** A source that is empty or mostly wrong must not take the place of a good table. */
    static void beforeMerge(Lane lane) {
        Counts counts = lane.ledger().counts();
        if (!lane.loading().removesAbsentRows() || lane.delivery().request().force()) {
            return;
        }
        String consequence = ", so %s is left as it is; --force loads it anyway".formatted(lane.table());
        if (counts.read() == 0 && lane.loading().emptiesTable()) {
            throw DeliveryFault.blocked("the source is empty" + consequence);
        }
        if (counts.rejected() * 2 > counts.read()) {
            throw DeliveryFault.blocked(
                    "%d of %d records are rejected".formatted(counts.rejected(), counts.read()) + consequence);
        }
    }

    static void beforeCommit(Lane lane) {
        Counts counts = lane.ledger().counts();
        warnOf(lane, Measure.REJECTED, counts.rejected(), "were rejected; see " + lane.table() + "_bad");
        warnOf(lane, Measure.FILTERED, counts.filtered(), "were filtered");
    }

    private static void warnOf(Lane lane, Measure measure, long rows, String fate) {
        long read = lane.ledger().counts().read();
        boolean declared = lane.tableFile().stream()
                .flatMap(file -> file.checks().stream())
                .map(Check::measure)
                .anyMatch(measure::equals);
        if (!declared && rows * 100 > read * WARN_ABOVE_PERCENT) {
            lane.delivery()
                    .warn(String.format(
                            Locale.ROOT,
                            "%d of %d records for %s (%.1f%%) %s",
                            rows,
                            read,
                            lane.table(),
                            100.0 * rows / read,
                            fate));
        }
    }
}
