package dev.sluice.format;

import dev.sluice.record.Schema;
import dev.sluice.table.Cast;
import org.jspecify.annotations.Nullable;

/** Splits a log's line or event into the values of fixed columns. An instance serves one thread. */
interface LineFormat {
    Schema schema();

    /** Fills in the values, or tells why it cannot. */
    Cast.@Nullable Invalid split(String line, @Nullable Object[] values);
}
