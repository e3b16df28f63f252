package dev.sluice.delivery;

import dev.sluice.fault.Mistake;
import dev.sluice.warehouse.Results;
import dev.sluice.warehouse.Session;
import dev.sluice.warehouse.Table;
import dev.sluice.warehouse.Warehouse;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the rejects of one table. */
public final class BadTable {
    private final Warehouse warehouse;
    private final String table;

    /**
     * Which rejects are wanted; null stands for any.
     *
     * @param replayed whether those that were replayed are wanted too
     * @param limit how many at most, the newest first
     */
    public record Filter(
            @Nullable Long run,
            @Nullable String field,
            @Nullable String rule,
            boolean replayed,
            long limit) {}

    public BadTable(Warehouse warehouse, String table) {
        this.warehouse = warehouse;
        this.table = table;
    }

    public void list(Filter filter, Results results) {
        List<String> conditions = new ArrayList<>(List.of(filter.replayed() ? "true" : "replayed_at is null"));
        List<Object> values = new ArrayList<>();
        require("run_id", filter.run(), conditions, values);
        require("field", filter.field(), conditions, values);
        require("rule", filter.rule(), conditions, values);
        try (Session session = warehouse.openAsItIs()) {
            Table bad = session.tables()
                    .find(table + "_bad")
                    .orElseThrow(() -> new Mistake(
                            "there is no table %s_bad, so nothing was loaded into %1$s yet".formatted(table)));
            session.query("""
                    select id, run_id, source, position, step, field, rule, message, record, rejected_at, replayed_at
                    from %s where %s order by id desc limit %d
                    """.formatted(bad.sql(), String.join(" and ", conditions), filter.limit()), values, results);
        }
    }

    private static void require(String column, @Nullable Object value, List<String> conditions, List<Object> values) {
        if (value != null) {
            conditions.add(column + " = ?");
            values.add(value);
        }
    }
}
