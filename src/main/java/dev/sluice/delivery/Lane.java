package dev.sluice.delivery;

import dev.sluice.record.Batch;
import dev.sluice.record.Row;
import dev.sluice.record.Violation;
import dev.sluice.table.TableFile;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The part of a delivery that goes to one table. */
public interface Lane {
    Delivery delivery();

    /** The name with the lane's source table in place of {@code {table}}. */
    String expand(String name);

    /** Gives the lane its key, checks and SQL rules (derived, rules, where, deletedWhen), which the delivery runs. */
    void define(TableFile file);

    /** Sends the row to the bad table, and counts each violation by field and rule. */
    void reject(Batch batch, Row row, String step, List<Violation> violations);

    /** The counter for one thing that a step meets. Fetch it once, then call {@code add(sample)} for each. */
    Tally tally(String step, @Nullable String field, String rule, Finding.Effect effect);
}
